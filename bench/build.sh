#!/usr/bin/env bash
# Builds the programs that run.sh runs.
#
# Usage: build.sh BINARIES
set -euo pipefail

mkdir -p "${1:?the folder for the programs}"
bin=$(realpath "$1")/
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
go build -ldflags='-s -w' -o "$bin" ./cmd/purecuda
go test -ldflags='-s -w' -o "$bin" -c ./{algo,cublas,devmem,nccl,nvtx} ./internal/ptx/interp \
	./internal/integration/{algobench,copybench,gapbench,gokernels,gonumbench,kernelbench,launchbench,serverbench}
for example in gnark prover search; do
	go test -C examples/$example -ldflags='-s -w' -o "$bin" -c .
done
# This compiles the kernels in Go, and leaves them beside the programs.
rm -f "$bin"/{checked,unchecked}.json
(cd internal/integration/kernelbench && "$bin/kernelbench.test" -test.run SameResults -saved "$bin")
# This one needs Go, and no GPU.
(cd internal/integration/algobench && "$bin/algobench.test" -test.run '^$' -test.bench Growth -test.benchtime 1x >"$bin/growth.txt")
"$(tools/toolkit.sh 13.0)/bin/nvcc" -O3 -std=c++17 -arch="${CUDA_ARCH:-sm_90}" -o "$bin/cub" bench/cub.cu
