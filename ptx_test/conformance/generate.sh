#!/usr/bin/env bash
# Compiles kernels/*.cu to testdata/ptx/SOURCE.NVCC-MODE.ptx.gz. The tests run
# every file there, so one more word below is one more build under test.
#
# Usage: generate.sh [SOURCE...]
set -euo pipefail

# Source, compute capability (nvcc 13.0 goes no lower than 75), builds.
builds='
async      80 12.1-O3 13.0-lineinfo
atomics    75 12.1-O3 13.0-O3 12.1-G
calls      60 12.1-O3 13.0-O3 13.0-jumps 12.1-G 13.0-G
cub        80 12.1-O3 13.0-O3 13.0-G
fastmath   60 12.1-fast 13.0-fast
groups     80 12.1-O3 13.0-O3 12.1-G
half       80 12.1-O3 13.0-lineinfo
hash       60 12.1-O3 13.0-O3
histogram  75 12.1-lineinfo 13.0-O3
libm32     60 12.1-O3 13.0-O3
libm64     60 12.1-O3 13.0-O3
matmul     75 12.1-lineinfo 13.0-fast
montgomery 60 12.1-O3 13.0-O3 13.0-G
ntt        60 12.1-O3 13.0-lineinfo
reduce     60 12.1-O3 13.0-fast 12.1-G
scan       75 12.1-O3 13.0-lineinfo 13.0-G
softmax    60 12.1-O3 13.0-fast 12.1-G
sort       60 12.1-O3 13.0-O3
spaces     60 12.1-O3 13.0-O3 12.1-G 13.0-G
stencil    60 12.1-fast 13.0-O3
sync       75 12.1-O3 13.0-O3 13.0-G
tensor     80 12.1-O3 13.0-lineinfo 12.1-G
warp       80 12.1-O3 13.0-O3 12.1-G
'
declare -A flags=([O3]=-O3 [fast]=-use_fast_math [lineinfo]=-lineinfo [G]=-G [jumps]=--jump-table-density=0)

here=$(cd "$(dirname "$0")" && pwd)
out=$here/testdata/ptx
mkdir -p "$out"
[ $# -gt 0 ] || find "$out" -type f ! -name 'triton_*' -delete

# -G writes the working folder into DWARF, where offsets depend on its length.
# So compile in a folder of known length, and write as long a spelling of ".".
work=$(mktemp -d /tmp/cuXXXXXX)
trap 'rm -rf "$work"' EXIT
cp "$here"/kernels/* "$work"
cd "$work"
decimal() { printf %s "$1" | od -An -v -tu1 | xargs | tr ' ' ,; }
relative="s|$(decimal "$(pwd -P)")|$(decimal ././././././.)|; s|^(\s*\.file\s+[0-9]+\s+\")[^\"]*/|\1|"

while read -r source arch names; do
	[[ $# -eq 0 || " $* " == *" $source "* ]] || continue
	for name in $names; do
		[[ $name == 13.0-* && $arch -lt 75 ]] && target=75 || target=$arch
		# The names of static functions hold a hash of the source's path.
		"$here/../../tools/nvcc.sh" "--cuda=${name%-*}" "${flags[${name#*-}]}" -ptx "-arch=compute_$target" \
			-Xcicc "--orig_src_path_name,$source.cu" "$source.cu" -o out.ptx
		sed -E "$relative" out.ptx | gzip -9n >"$out/$source.$name.ptx.gz"
	done
done <<<"$builds"
