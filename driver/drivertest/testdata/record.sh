#!/usr/bin/env bash
# Records what Nsight Compute counts for the kernels of profile.cu. It needs a GPU, Go, ptxas and ncu.
#
# Usage: record.sh sm_90
set -euo pipefail

cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

metrics=(
	l1tex__t_{requests,sectors}_pipe_lsu_mem_global_op_{ld,st,atom,red}.sum
	l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum
	smsp__{inst_executed,thread_inst_executed_pred_on}.sum
)
ptxas -arch "$1" -lineinfo testdata/profile.ptx -o "$work/profile.cubin"
go test -c -o "$work/test" .
cp testdata/profile.cu "$work"
ncu --clock-control none --cache-control none --section SourceCounters --metrics "$(IFS=, && echo "${metrics[*]}")" \
	--import-source yes --source-folders "$work" -o "$work/report" "$work/test" -test.run TestLaunchForNcu -cubin "$work/profile.cubin"
ncu -i "$work/report.ncu-rep" --csv --print-units base --page raw | gzip -9n >testdata/ncu_kernels.csv.gz
ncu -i "$work/report.ncu-rep" --csv --print-units base --page source --print-source cuda,sass | gzip -9n >testdata/ncu_lines.csv.gz
