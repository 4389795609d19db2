#!/usr/bin/env bash
# Usage: conda.sh NAME PACKAGE...
#
# Prints the folder of a conda-forge environment that holds the packages. The
# environment is made in the user's cache on first use, with micromamba, mamba
# or conda, whichever is installed.
set -euo pipefail

name=$1
shift
cache=${XDG_CACHE_HOME:-$HOME/.cache}/purecuda
prefix=$cache/$name
stamp=$prefix/.purecuda-packages

mkdir -p "$cache"
if command -v flock >/dev/null; then
	exec 9>"$cache/$name.lock"
	flock 9
fi

if [ "$(cat "$stamp" 2>/dev/null)" != "$*" ]; then
	manager=$(command -v micromamba || command -v mamba || command -v conda || true)
	if [ -z "$manager" ]; then
		echo "$name is not installed. Put micromamba, mamba or conda on PATH and run this again;" >&2
		echo "it then installs these packages from conda-forge into $prefix: $*" >&2
		exit 1
	fi
	echo "installing $name into $prefix" >&2
	rm -rf "$prefix"
	"$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
	echo "$*" >"$stamp"
fi
echo "$prefix"
