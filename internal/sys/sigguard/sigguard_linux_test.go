//go:build amd64 || arm64

package sigguard

import (
	"os"
	"os/signal"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

// source treats SIGTERM as NVRTC does, between begin and end.
const source = `
#include <signal.h>
#include <unistd.h>
static void quit(int signal) { _exit(4); }
static void (*old)(int);
void begin(void) { old = signal(SIGTERM, quit); }
void end(void) { signal(SIGTERM, old); }`

func load(t *testing.T, path string) *dl.Library {
	lib := &dl.Library{Probe: "begin", Candidates: func() ([]string, string) { return []string{path}, "" }}
	require.NoError(t, lib.Load())
	return lib
}

func call(t *testing.T, lib *dl.Library, name string) {
	_, err := (&dl.Proc{Lib: lib, Name: name}).Call3(0, 0, 0)
	require.NoError(t, err)
}

func current() (a action) {
	sigaction(unix.SIGTERM, nil, &a)
	return a
}

func TestDisable(t *testing.T) {
	for name, flags := range map[string][]string{
		"writable slot":  {"-Wl,-z,norelro"},
		"partial RELRO":  {"-Wl,-z,relro,-z,lazy"},
		"read-only slot": {"-Wl,-z,relro,-z,now"},
		"no PLT":         {"-fno-plt"},
		"strict C":       {"-std=c99"},
	} {
		t.Run(name, func(t *testing.T) {
			lib, before := load(t, dltest.Build(t, "lib.so", source, flags...)), current()
			require.NoError(t, Disable(lib))
			require.NoError(t, Disable(lib), "a second time")
			call(t, lib, "begin")
			assert.Equal(t, before, current())
			call(t, lib, "end")
			assert.Equal(t, before, current())
		})
	}
}

func TestDisableRefusesAReplacedFile(t *testing.T) {
	path := dltest.Build(t, "lib.so", source)
	lib := load(t, path)
	require.NoError(t, os.Rename(dltest.Build(t, "other.so", "int first(void) { return 1; }"+source), path))
	assert.ErrorContains(t, Disable(lib), "is not the file")
	require.NoError(t, os.Remove(path))
	assert.ErrorIs(t, Disable(lib), os.ErrNotExist)
}

func TestPreserve(t *testing.T) {
	first, second := load(t, dltest.Build(t, "first.so", source)), load(t, dltest.Build(t, "second.so", source))
	before := current()
	Preserve(func() {
		call(t, first, "begin")
		call(t, first, "end")
		require.Zero(t, current().flags&saOnStack)
	})
	assert.Equal(t, before, current())

	// Two compiles overlap, so the later one puts back the handler of the earlier.
	Preserve(func() {
		call(t, first, "begin")
		Preserve(func() {
			call(t, second, "begin")
			call(t, first, "end")
		})
		call(t, second, "end")
	})
	assert.Equal(t, before, current())

	defer sigaction(unix.SIGTERM, &before, nil)
	Preserve(func() { signal.Ignore(unix.SIGTERM) })
	const sigIgn = 1
	assert.EqualValues(t, sigIgn, current().handler, "the program's own change stays")
}
