package launchbench

import (
	"errors"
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

// BenchmarkFirstCall times each operation's first call, until its result is there.
func BenchmarkFirstCall(b *testing.B) {
	dev := drivertest.RealGPU(b)
	forEachOperation(b, func(b *testing.B, prepare func(*driver.Stream) *opstest.Call) {
		testkit.Cold(b, func() time.Duration {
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
	testkit.Cold(b, func() (longest time.Duration) {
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
	testkit.Cold(b, func() time.Duration {
		start := time.Now()
		require.NoError(b, ops.Preload(b.Context(), dev))
		return time.Since(start)
	})
}
