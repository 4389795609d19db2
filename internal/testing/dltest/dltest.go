// Package dltest builds small C libraries for tests, and gives a test a process of its own to load them in.
package dltest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// childEnv is set in a process that InChild started.
const childEnv = "PURECUDA_TEST_CHILD"

// Build compiles C source into a shared library with the given file name, in a folder of its own,
// and returns its path. It skips the test where that cannot be done.
func Build(t testing.TB, name, source string, flags ...string) string {
	t.Helper()
	if !dl.Supported || runtime.GOOS != "linux" {
		t.Skip("needs Linux and a build with CUDA support")
	}
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("needs gcc to build a test library")
	}
	path := filepath.Join(t.TempDir(), name)
	cmd := exec.Command("gcc", append([]string{"-shared", "-fPIC", "-o", path, "-x", "c", "-", "-x", "none"}, flags...)...)
	cmd.Stdin = strings.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("gcc: %v\n%s", err, out)
	}
	return path
}

// InChild runs the test again in a new process, and reports whether this is that process.
// The test returns if it is not. env is called only in the parent, and gives the child's extra variables.
//
// A library cannot be unloaded, and the loader reads its search path once, at start-up.
func InChild(t *testing.T, env func() []string) bool {
	t.Helper()
	if os.Getenv(childEnv) != "" {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.Command(self, "-test.v", "-test.run", pattern)
	// The race detector otherwise sleeps for a second at exit.
	cmd.Env = append(append(os.Environ(), childEnv+"=1", "GORACE=atexit_sleep_ms=0"), env()...)
	out, err := cmd.CombinedOutput()
	switch {
	case err == nil && strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
	case err == nil && strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", out)
	default:
		t.Fatalf("in the child process: %v\n%s", err, out)
	}
	return false
}
