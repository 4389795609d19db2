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
go test -ldflags='-s -w' -o "$bin" -c ./devmem ./nccl ./internal/{integration/launchbench,integration/serverbench,integration/kernelbench,integration/gonumbench,ptx/interp}
# This compiles the kernels in Go, and leaves them beside the programs.
rm -f "$bin"/{checked,unchecked}.json
(cd internal/integration/kernelbench && "$bin/kernelbench.test" -test.run SameResults -saved "$bin")
