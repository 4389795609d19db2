#!/usr/bin/env bash
# Measures the figures of docs/performance.md on this machine's first GPU. results/README.md describes the parts.
# It takes about ten minutes on an H200, and at least 40 GiB of GPU memory. It needs gcc, NCCL, cuBLAS, and Python with torch, jax and cupy.
#
# Usage: run.sh BINARIES RESULTS [PART...]
#
# BINARIES is the folder that build.sh filled, so this machine needs no Go.
set -uo pipefail

bin=$(realpath "${1:?the folder that build.sh filled}") || exit
mkdir -p "${2:?the folder for the results}" && out=$(realpath "$2") || exit
shift 2
[ $# -gt 0 ] || set -- {table,cub,peers}{,-22,-16} sweep-{large-{301,302,303},small,algo} gaps tenth tenfold cpu \
	gokernels transfers launch firstcall algostart growth fieldload memory cublas nccl nvtx server prover search \
	gonum cpusort cpukernels interpreter
cd "$(dirname "$0")/.." || exit
layout=cmd/purecuda/internal/cases/layout.csv

bench() { "$bin/purecuda" bench -csv "$@" >"$out/$part.csv"; }

list() { "$bin/purecuda" bench -list "$@"; }

sweep() { list -sweep "$@" >"$out/$part.cases.csv" && bench -device cuda -calls 4 -sweep "$@"; }

# size prints the flags for all named cases or, for a part that ends in -N, for the algorithms on 2^N elements.
size() { [[ $part != *-* ]] || echo "-algo -scale 0x1p$((${part#*-} - 28))"; }

# go_bench PACKAGE PATTERN TIME [FLAG...] keeps the output only if the benchmarks end well.
go_bench() {
	local text
	if ! text=$(cd "$1" && "$bin/${1##*/}.test" -test.run '^$' -test.bench "$2" -test.benchtime "$3" "${@:4}"); then
		echo "$text" >&2
		return 1
	fi
	echo "$text" >"$out/$part.txt"
}

# shellcheck disable=SC2046 # size prints several words
measure() {
	case $part in
	table*) "$bin/purecuda" info -json >"$out/info.json" && bench -device cuda $(size) ;;
	cub | cub-*) "$bin/cub" <(list $(size)) >"$out/$part.csv" ;;
	peers*) python3 bench/peers <(list $(size)) >"$out/$part.csv" ;;
	sweep-large-*) sweep 300 -seed "${part##*-}" ;;
	sweep-small) sweep 300 -seed 301 -small ;;
	sweep-algo) sweep 100 -seed 301 -algo ;;
	gaps) go_bench internal/integration/gapbench . 3x -seeds 301,302,303 ;;
	tenth) bench -device cuda -cases $layout -scale 0.1 ;;
	tenfold) bench -device cuda -cases $layout -scale 10 -calls 2 ;;
	cpu) bench -device cpu -cases $layout -scale 0.25 -calls 2 ;;
	gokernels) go_bench internal/integration/kernelbench . 7x -saved "$bin" ;;
	transfers) go_bench internal/integration/copybench Copies 1x ;;
	launch) go_bench internal/integration/launchbench 'Generated|BareCall|GoKernel|ByHand|EightStreams|SmallOperation' 30x ;;
	firstcall) go_bench internal/integration/launchbench 'FirstCall|SlowestKernel|Preload' 1x ;;
	algostart) go_bench internal/integration/algobench 'FirstCall|Preload' 1x ;;
	growth) cp "$bin/growth.txt" "$out" ;;
	fieldload) CUDA_CACHE_DISABLE=1 go_bench examples/gnark Load 1x ;;
	memory) go_bench devmem AllocFree 51x ;;
	cublas) go_bench cublas Gemm 31x ;;
	nccl) go_bench nccl AgainstRawNCCL/ranks=1 100x ;;
	nvtx) go_bench nvtx WithoutProfiler 0.1s ;;
	server) go_bench internal/integration/serverbench . 1x ;;
	prover) go_bench examples/prover Prove 15x ;;
	search) go_bench examples/search Overload 1x -overload 5s ;;
	gonum) go_bench internal/integration/gonumbench AgainstGonum 3x ;;
	cpusort) go_bench algo SortOnCPU 3x -test.cpu 1 ;;
	cpukernels) go_bench internal/integration/gokernels CPU 11x ;;
	interpreter) GOMAXPROCS=1 go_bench internal/ptx/interp Kernels 0.3s ;;
	*) echo "there is no part $part" >&2 && false ;;
	esac
}

status=0
for part; do
	echo "== $part, at $SECONDS s" >&2
	measure || status=1
done
exit $status
