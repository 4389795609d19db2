#!/usr/bin/env bash
# Checks that programs written for the release still work: its examples, and the launchers that its gen wrote,
# are tested unchanged against this checkout, as a user's module. Then their go:generate lines run, and the tests again.
set -euo pipefail

release=3abdf26
module=github.com/purecuda/purecuda
root=$(cd "$(dirname "$0")/.." && pwd)
user=$(mktemp -d)
trap 'rm -rf "$user"' EXIT

git -C "$root" archive $release go.mod go.sum examples gen/internal/kerneltest internal/testkit internal/dl | tar -x -C "$user"
cd "$user"
ln -s "$root/tools" tools
rm gen/internal/kerneltest/replay_test.go internal/dl/*_test.go # they test the inside of the release
grep -rl --include='*.go' "$module/internal/" . | xargs sed -i "s|$module/internal/|example.com/user/internal/|"
sed -i "s|go run \.\./\.\. |go run $module/gen |" gen/internal/kerneltest/doc.go

# go.sum stays the release's, so a new dependency of these packages or of gen is an error.
go mod edit -module example.com/user -require $module@v0.0.0 -replace $module="$root"
cp go.sum released.sum
go mod tidy
cp released.sum go.sum

go test ./...
go generate ./examples/... ./gen/...
go test ./...
