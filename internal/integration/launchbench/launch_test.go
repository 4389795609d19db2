package launchbench

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
)

var oneWarp = driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: side}}

func generated(w *worker) error { return launchAxpy(w.s, oneWarp, side, 2, w.x, w.y) }

// BenchmarkGenerated times a launcher that gen wrote.
func BenchmarkGenerated(b *testing.B) { newComparison(b, 1).run(b, generated) }

// BenchmarkBareCall times cuLaunchKernel from Go with nothing around it, which is the least that a launcher can cost.
func BenchmarkBareCall(b *testing.B) {
	c := newComparison(b, 1)
	w, a := &c.cWorkers[0], new(float32)
	*a = 2
	params := &[...]unsafe.Pointer{unsafe.Pointer(&w.n), unsafe.Pointer(a), unsafe.Pointer(&w.x), unsafe.Pointer(&w.y)}
	c.run(b, func(*worker) error {
		if r := cu.LaunchKernel(cu.Function(w.kernel), 1, 1, 1, side, 1, 1, 0, cu.Stream(w.stream), &params[0], nil); r != cu.Success {
			return errors.New(r.String())
		}
		return nil
	})
}

// BenchmarkEightStreams times eight goroutines against eight C threads.
func BenchmarkEightStreams(b *testing.B) { newComparison(b, 8).run(b, generated) }

// BenchmarkByHand times Kernel.Launch, whose arguments are of type any.
func BenchmarkByHand(b *testing.B) {
	c := newComparison(b, 1)
	kernel, err := launchAxpyKernel.On(c.workers[0].s.Device())
	require.NoError(b, err)
	c.run(b, func(w *worker) error { return kernel.Launch(w.s, oneWarp, side, float32(2), w.x, w.y) })
}

// BenchmarkGoKernel times a launcher that goptx wrote, also against gen's.
func BenchmarkGoKernel(b *testing.B) {
	c := newComparison(b, 1)
	c.bare = generated
	c.run(b, func(w *worker) error { return launchGoAxpy(w.s, side, 2, w.x, w.y) })
}
