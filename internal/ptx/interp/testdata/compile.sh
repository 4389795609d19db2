#!/usr/bin/env bash
# Usage: compile.sh SOURCE OUTPUT NVCC-ARGUMENT...
#
# Compiles a file of this folder to PTX that holds no path of the build machine.
set -euo pipefail

cd "$(dirname "$0")"
source=$1 output=$2
shift 2
# The names of static functions hold a hash of the source's path.
../../../../tools/nvcc.sh "$@" -Xcicc "--orig_src_path_name,$source" -ptx -o - "$source" | sed -E \
	-e '/^[[:space:]]*\.file/ { s|"[^"]*/include/|"cuda/include/|; s|"/[^"]*/|"|; s|", [0-9]+, [0-9]+|"|; }' \
	-e '/^[[:space:]]*\.section/,/^[[:space:]]*}/ { /^[[:space:]]*\.b[0-9]/d; }' >"$output"
