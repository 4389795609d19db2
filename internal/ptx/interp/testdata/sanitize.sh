#!/usr/bin/env bash
# Usage: sanitize.sh build DIR, and then, on a machine with a GPU of compute capability 9.0, sanitize.sh run DIR
#
# Runs the planted bugs under each of compute-sanitizer's tools, and prints what each says of each kernel.
set -euo pipefail

mode=$1 dir=$(realpath -m "$2")
if [[ $mode == build ]]; then
	cd "$(dirname "$0")"
	nvcc=../../../../tools/nvcc.sh
	mkdir -p "$dir"
	for name in strict bugs; do "$nvcc" -arch=sm_90 -lineinfo -cubin -o "$dir/$name.cubin" "$name.cu"; done
	"$nvcc" -cudart none -o "$dir/sanitize" sanitize.cpp -L"$(../../../../tools/toolkit.sh 12.1)/lib/stubs" -lcuda
	sed -nE 's/^PAIR\((\w+)\).*/\1 \1_fixed/p' strict.cu | xargs >"$dir/strict.txt"
	exit
fi

cd "$dir"
compute-sanitizer --version
shared=
if compute-sanitizer --help | grep -q initcheck-address-space; then shared="--initcheck-address-space all"; fi
# A line is one process. A kernel that may end its context gets its own.
for kernels in "strict.cubin $(<strict.txt)" \
	"bugs.cubin read_after_write=1 write_after_read=1 write_after_write=1 race_in_warp=1 atomic_then_read=1 copy_not_waited_for=1" \
	"bugs.cubin "{write_past_end=200,misaligned=37}; do
	for tool in memcheck racecheck "initcheck $shared" synccheck; do echo "$tool ./sanitize $kernels"; done
done >jobs.txt
run() { timeout 20 compute-sanitizer --show-backtrace no --print-limit 0 --tool "${@:2}" >"log.$1" 2>&1 || echo "exit status $?" >>"log.$1"; }
export -f run
nl -nrz jobs.txt | timeout 26 xargs -P 14 -L 1 bash -c 'run "$@"' _ || echo "some did not finish"
nl -nrz jobs.txt | while read -r number tool _; do
	echo "== $tool"
	# Each kind of message once for each kernel.
	awk '/^kernel / { delete seen } { key = $0; gsub(/0x[0-9a-f]+|[0-9]+/, "", key) } !seen[key]++' "log.$number" || true
done
