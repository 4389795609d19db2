#!/usr/bin/env bash
# Records facts.txt from the nccl.h of a pinned release, which it installs from conda-forge (about 330 MB).
set -euo pipefail

cd "$(dirname "$0")"
tools=../../../../tools
nccl=$("$tools/conda.sh" nccl nccl=2.32.3.1)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# nccl.h needs nothing of CUDA but the type of a stream and of an event.
echo 'typedef struct stream *cudaStream_t; typedef struct event *cudaEvent_t;' >"$work/cuda_runtime.h"
touch "$work/cuda_fp16.h"
gcc -include stddef.h -I "$nccl/include" -I "$work" -o "$work/facts" facts.c
"$work/facts" >facts.txt
