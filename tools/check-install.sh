#!/usr/bin/env bash
# Installs the last commit as users do, from a module zip and through a git URL, and follows each route to a running program.
# Needs git 2.31 or later.
#
# Usage: check-install.sh [BINARIES]
#
# With BINARIES, the two large examples are left there, in zip/ and git/.
set -euo pipefail

module=github.com/purecuda/purecuda
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
binaries=$(realpath -m "${1:-$work/bin}")

# The real module cache only serves dependencies, so that nothing from here stays in it.
proxies=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
export GOMODCACHE=$work/cache GOFLAGS="${GOFLAGS:-} -modcacherw -buildvcs=false" GONOSUMDB=$module CGO_ENABLED=0

use_zip() {
	local versions=$work/proxy/$module/@v nested
	version=v0.0.1
	mkdir -p "$versions"
	mapfile -t nested < <(git -C "$root" ls-files '*/go.mod' | sed 's|^|:!|; s|/go.mod$||')
	git -C "$root" archive --prefix=$module@$version/ -o "$versions/$version.zip" HEAD . "${nested[@]}"
	git -C "$root" show HEAD:go.mod >"$versions/$version.mod"
	echo "{\"Version\": \"$version\"}" >"$versions/$version.info"
	echo $version >"$versions/list"
	export GOPROXY=file://$work/proxy,$proxies
}

use_git() {
	version=main
	git init -q --bare -b main "$work/remote"
	git -C "$root" push -q "$work/remote" HEAD:refs/heads/main
	export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$work/remote.insteadOf GIT_CONFIG_VALUE_0=https://$module
	export GOPRIVATE=github.com/purecuda GOPROXY=$proxies
}

# new_module NAME makes a module of an example's sources, and generates its kernels.
new_module() {
	mkdir -p "$work/$route/$1" && cd "$work/$route/$1"
	git -C "$root" archive "HEAD:examples/$1" | tar -x --exclude='go.*' --exclude='goptx_*' --exclude='*_test.go'
	go mod init "example.com/$1"
	go get -tool $module/cmd/goptx@$version
	# The latest version of an example's other dependencies may need a later Go.
	git -C "$root" grep -hoP '^\t\Kgithub.com/consensys/gnark-crypto \S+' HEAD -- "examples/$1/go.mod" | tr ' ' @ | xargs -r go get || true
	go mod tidy
	go generate
	go mod tidy
}

for route in zip git; do (
	use_$route
	for example in prover search; do
		new_module $example
		go build -ldflags='-s -w' -o "$binaries/$route/$example"
	done
	new_module gokernel
	go run .
	go mod vendor
	go generate
	go run .
	GOBIN=$work/installed go install $module/cmd/purecuda@$version
	"$work/installed/purecuda" version
); done
