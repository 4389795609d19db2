#!/usr/bin/env bash
# Measures the figures of docs/performance.md on this machine's first GPU.
# It takes about three minutes and 40 GiB of GPU memory, and needs gcc, NCCL, and Python with torch, jax and cupy.
#
# Usage: run.sh BINARIES RESULTS [PART...]
#
# BINARIES is the folder that build.sh filled, so this machine needs no Go.
set -uo pipefail

bin=$(realpath "${1:?the folder that build.sh filled}") || exit
mkdir -p "${2:?the folder for the results}" && out=$(realpath "$2") || exit
shift 2
[ $# -gt 0 ] || set -- table sweep tenth launch cpu peers tenfold memory gonum interpreter nccl firstcall server gokernels
cd "$(dirname "$0")/.." || exit
layout=cmd/purecuda/internal/cases/layout.csv

bench() { "$bin/purecuda" bench -csv "$@" >"$out/$part.csv"; }

# go_bench PACKAGE PATTERN TIME [FLAG...] keeps the output only if the benchmarks end well.
go_bench() {
	local text
	if ! text=$(cd "$1" && "$bin/${1##*/}.test" -test.run '^$' -test.bench "$2" -test.benchtime "$3" "${@:4}"); then
		echo "$text" >&2
		return 1
	fi
	echo "$text" >"$out/$part.txt"
	[ "$part" = gonum ] || [ "$part" = interpreter ] ||
		echo "gpu: $(nvidia-smi --id=0 --query-gpu=name --format=csv,noheader)" >>"$out/$part.txt"
}

measure() {
	case $part in
	table) "$bin/purecuda" info -json >"$out/info.json" && bench -device cuda ;;
	sweep) "$bin/purecuda" bench -sweep 200 -seed 1 -list >"$out/sweep-cases.csv" && bench -device cuda -sweep 200 -seed 1 ;;
	tenth) bench -device cuda -cases $layout -scale 0.1 ;;
	tenfold) bench -device cuda -cases $layout -scale 10 -calls 2 ;;
	cpu) bench -device cpu -cases $layout -scale 0.25 -calls 2 ;;
	peers) python3 bench/peers.py $layout >"$out/peers.csv" ;;
	launch) go_bench internal/integration/launchbench 'Generated|GoKernel|ByHand|EightStreams|SmallOperation' 30x ;;
	firstcall) go_bench internal/integration/launchbench 'FirstCall|SlowestKernel' 1x ;;
	gokernels) go_bench internal/integration/kernelbench . 7x -saved "$bin" ;;
	server) go_bench internal/integration/serverbench . 1x ;;
	memory) go_bench devmem 'PlainCopy|AllocFree' 5x ;;
	gonum) go_bench internal/integration/gonumbench AgainstGonum 3x ;;
	interpreter) GOMAXPROCS=1 go_bench internal/ptx/interp Kernels 0.3s ;;
	nccl) go_bench nccl AgainstRawNCCL/ranks=1 100x ;;
	*) echo "there is no part $part" >&2 && false ;;
	esac
}

status=0
for part; do
	echo "== $part, at $SECONDS s" >&2
	measure || status=1
done
exit $status
