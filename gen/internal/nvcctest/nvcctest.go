// Package nvcctest gives gen's tests a compiler, real or fake.
package nvcctest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// script is the fake. Its last arguments are always "-o OUTPUT SOURCE".
const script = `#!/bin/sh
mode=$1
if [ "$mode" = --list-gpu-arch ]; then
	echo compute_52 compute_100 compute_61 compute_60
	exit
fi
printf '%s\n' "$@" >"nvcc$mode.args"
while [ $# -gt 2 ]; do
	if [ "$1" = --keep-dir ]; then kept=$2; fi
	shift
done
if [ -f "$2.log" ]; then cat "$2.log"; fi
if [ "$mode" = -cubin ]; then exec cp "$2"-debug.* "$kept"; fi
exec cp "$2$mode" "$1"
`

// Fake sets $NVCC to a script that compiles x.cu by copying x.cu-ptx, or for
// the debug build x.cu-debug.ptx, .gpu and .ii, and fails if there is none. It
// prints x.cu.log if there is one, and leaves its arguments in nvcc-ptx.args or
// nvcc-cubin.args beside x.cu.
// Fake returns the script's path, which ends in bin/nvcc.
func Fake(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("/bin/sh"); err != nil {
		t.Skip("the fake nvcc needs /bin/sh")
	}
	dir := t.TempDir()
	WriteFiles(t, dir, map[string]string{"bin/nvcc": script})
	path := filepath.Join(dir, "bin", "nvcc")
	if err := os.Chmod(path, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("NVCC", path)
	return path
}

// Real skips the test unless $NVCC names a compiler or $PATH has one.
func Real(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("nvcc"); err != nil && os.Getenv("NVCC") == "" {
		t.Skip("needs nvcc: put it on PATH, or set NVCC to the absolute path of one, such as tools/nvcc.sh")
	}
}

// WriteFiles writes each text under dir, at its slash-separated path.
func WriteFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
