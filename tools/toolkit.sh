#!/usr/bin/env bash
# Usage: toolkit.sh 12.1|13.0
#
# Prints the root of that CUDA toolkit: an installed one of exactly the pinned
# build if there is one, else one from conda-forge in the user's cache.
set -euo pipefail

case ${1:-} in
12.1) build=12.1.105 ;;
13.0) build=13.0.88 ;;
*)
	echo "usage: toolkit.sh 12.1|13.0" >&2
	exit 2
	;;
esac

for nvcc in "$(command -v nvcc || true)" "${CUDA_HOME:-}/bin/nvcc" "/usr/local/cuda-$1/bin/nvcc"; do
	if [ -x "$nvcc" ] && [[ $("$nvcc" --version) == *"V$build"* ]]; then
		dirname "$(dirname "$nvcc")"
		exit
	fi
done

if [ "$(uname -s)" != Linux ]; then
	echo "nvcc $build was not found. Install CUDA $1 and set CUDA_HOME, or generate on Linux." >&2
	exit 1
fi
"$(dirname "$0")/conda.sh" "cuda-$1" "cuda-version=$1" "cuda-nvcc-impl=$build" cuda-driver-dev || {
	echo "Or install nvcc $build yourself and set CUDA_HOME." >&2
	exit 1
}
