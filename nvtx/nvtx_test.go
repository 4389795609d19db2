package nvtx_test

import (
	_ "embed"
	"flag"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/nvtx"
)

//go:embed testdata/profiler.c
var profilerSource string

const injectionVariable = "NVTX_INJECTION64_PATH"

var include = flag.String("nvtx-include", "", "build the stand-in profiler with the nvtx3/nvToolsExt.h in this `folder`")

// withProfiler reports whether this is a process of the test's own, which the stand-in for a profiler listens to.
func withProfiler(t *testing.T, flags ...string) bool {
	return dltest.InChild(t, func() []string {
		if *include != "" {
			flags = append(flags, "-DREAL_HEADER", "-I", *include)
		}
		return []string{injectionVariable + "=" + dltest.Build(t, "libprofiler.so", profilerSource, flags...)}
	})
}

func logged(t *testing.T) string {
	library := dl.Library{Env: injectionVariable}
	require.NoError(t, library.Load())
	return dl.StringAt(dl.CallAt(library.Symbol("fakeLog"), 0))
}

// useAll makes every call, and reports whether Do called its function.
func useAll() (called bool) {
	nvtx.Mark("mark")
	nvtx.Start("range").End()
	nvtx.Do("do", func() { called = true })
	return called
}

func TestTheProfilerGetsEveryCall(t *testing.T) {
	if !withProfiler(t) {
		return
	}
	require.True(t, nvtx.Enabled())
	var other sync.WaitGroup
	first, second := nvtx.Start("first"), nvtx.Start("second\x00, cut short")
	other.Go(first.End)
	other.Wait()
	second.End()
	nvtx.Range{}.End()
	nvtx.Do("outer", func() {
		other.Go(func() { nvtx.Mark("another goroutine") })
		other.Wait()
		time.Sleep(time.Millisecond) // the goroutine would be free to change threads
		assert.Panics(t, func() { nvtx.Do("inner", func() { panic("it ends the range") }) })
		nvtx.Mark("")
	})
	assert.Equal(t, `start first
start second
end 0
end 1
push outer
mark another goroutine at depth 0
push inner
pop to depth 1
mark  at depth 1
pop to depth 0
`, logged(t))
}

func TestAProfilerMayWantNoRanges(t *testing.T) {
	if withProfiler(t, "-DSILENT") {
		assert.True(t, useAll())
		assert.Empty(t, logged(t))
	}
}

func TestAProfilerMayDecline(t *testing.T) {
	if withProfiler(t, "-DDECLINES") {
		assert.True(t, useAll())
		assert.False(t, nvtx.Enabled())
		assert.Empty(t, logged(t))
	}
}

func TestAMissingLibraryChangesNothing(t *testing.T) {
	if dltest.InChild(t, func() []string { return []string{injectionVariable + "=" + filepath.Join(t.TempDir(), "absent.so")} }) {
		assert.True(t, useAll())
		assert.False(t, nvtx.Enabled())
	}
}

func TestWithoutAProfilerNothingIsAllocated(t *testing.T) {
	if os.Getenv(injectionVariable) != "" {
		t.Skip("needs a process without a profiler")
	}
	assert.False(t, nvtx.Enabled())
	assert.Zero(t, testing.AllocsPerRun(10, func() { useAll() }))
}

// BenchmarkWithoutProfiler times a mark, and both ends of each kind of range.
func BenchmarkWithoutProfiler(b *testing.B) {
	b.Run("Mark", func(b *testing.B) {
		for b.Loop() {
			nvtx.Mark("mark")
		}
	})
	b.Run("Start", func(b *testing.B) {
		for b.Loop() {
			nvtx.Start("range").End()
		}
	})
	b.Run("Do", func(b *testing.B) {
		for b.Loop() {
			nvtx.Do("range", func() {})
		}
	})
}
