#!/usr/bin/env bash
# Runs the pinned nvcc, so that the committed PTX regenerates byte for byte.
# 12.1 writes PTX ISA 8.1, which loads on driver 530 and later.
#
# Usage: nvcc.sh [--cuda=13.0] NVCC-ARGUMENT...
set -euo pipefail

tools=$(dirname "$0")
version=12.1
if [[ ${1:-} == --cuda=* ]]; then
	version=${1#--cuda=}
	shift
fi
root=$("$tools/toolkit.sh" "$version")

# nvcc preprocesses with the host's C++ compiler, and 12.1 refuses one after GCC 12.
gxx=$(g++ -dumpversion 2>/dev/null || echo 99)
if [ "${gxx%%.*}" -gt 12 ]; then
	host=$("$tools/conda.sh" gxx-12 gxx=12)
	set -- -ccbin "$host/bin/g++" "$@"
fi
exec "$root/bin/nvcc" "$@"
