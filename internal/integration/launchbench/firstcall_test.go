package launchbench

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/ops/gpu/kernels"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
)

// childEnv is set in a process that cold started.
const childEnv = "PURECUDA_BENCH_CHILD"

var millisecondsColumn = regexp.MustCompile(`([\d.]+) ms\b`)

// cold reports what measure returns in a process that has compiled nothing, with the driver's cache off.
// The driver reads that setting when it starts, so each measurement is a new process.
func cold(b *testing.B, measure func() time.Duration) {
	b.Helper()
	var times []float64
	for b.Loop() {
		if os.Getenv(childEnv) == "" {
			times = append(times, inChild(b))
		} else {
			times = append(times, measure().Seconds()*1000)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times), "ms")
}

func inChild(b *testing.B) (milliseconds float64) {
	b.Helper()
	self, err := os.Executable()
	require.NoError(b, err)
	pattern := "^" + strings.ReplaceAll(b.Name(), "/", "$/^") + "$"
	child := exec.CommandContext(b.Context(), self, "-test.run=^$", "-test.benchtime=1x", "-test.bench="+pattern)
	child.Env = append(os.Environ(), childEnv+"=1", "CUDA_CACHE_DISABLE=1")
	out, err := child.CombinedOutput()
	require.NoError(b, err, "%s", out)
	found := millisecondsColumn.FindSubmatch(out)
	require.NotNil(b, found, "%s", out)
	milliseconds, err = strconv.ParseFloat(string(found[1]), 64)
	require.NoError(b, err)
	return milliseconds
}

// BenchmarkFirstCall times each operation's first call, until its result is there.
func BenchmarkFirstCall(b *testing.B) {
	dev := drivertest.RealGPU(b)
	forEachOperation(b, func(b *testing.B, prepare func(*driver.Stream) *opstest.Call) {
		cold(b, func() time.Duration {
			s := testkit.Stream(b, dev)
			call := prepare(s)
			require.NoError(b, s.Sync())
			start := time.Now()
			require.NoError(b, errors.Join(call.Enqueue(s), s.Sync()))
			return time.Since(start)
		})
	})
}

// BenchmarkSlowestKernel loads every kernel that some shape needs, and reports the longest that one took.
func BenchmarkSlowestKernel(b *testing.B) {
	dev := drivertest.RealGPU(b)
	cold(b, func() (longest time.Duration) {
		for _, name := range kernels.Names() {
			start := time.Now()
			_, err := driver.NewLazyModule(kernels.Module(name)).Kernel(name).On(dev)
			require.NoError(b, err)
			longest = max(longest, time.Since(start))
		}
		return longest
	})
}

// BenchmarkPreload loads the kernels of every operation, side by side.
func BenchmarkPreload(b *testing.B) {
	dev := drivertest.RealGPU(b)
	cold(b, func() time.Duration {
		start := time.Now()
		require.NoError(b, ops.Preload(b.Context(), dev))
		return time.Since(start)
	})
}
