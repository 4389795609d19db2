#!/usr/bin/env bash
# Records facts.txt from the headers of the oldest and of a recent cuBLAS, which must agree, and checks the prototypes
# of the stand-in library against both. It installs the headers from conda-forge.
set -euo pipefail

cd "$(dirname "$0")"
tools=../../../../tools
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

for pair in 12.0.1.189:12.1 13.1.0.3:13.0; do
	cublas=$("$tools/conda.sh" "cublas-headers-${pair%:*}" --no-deps "libcublas-dev=${pair%:*}")
	toolkit=$("$tools/toolkit.sh" "${pair#*:}")
	include=(-I "$cublas"/targets/*/include -I "$toolkit"/targets/*/include)
	gcc "${include[@]}" -o "$work/facts" facts.c
	"$work/facts" >"$work/${pair%%.*}.txt"
	gcc "${include[@]}" -fsyntax-only -include cublas_v2.h -DMAJOR=0 ../../../testdata/fake.c
done
diff "$work/12.txt" "$work/13.txt"
cp "$work/13.txt" facts.txt
