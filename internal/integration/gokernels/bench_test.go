package gokernels

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

//go:noinline
func plainSaxpy(y []float32, a float32, x []float32) {
	for i := range y {
		y[i] += a * x[i]
	}
}

//go:noinline
func plainDot(x, y []float32) (sum float32) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// BenchmarkCPU times loops on the CPU device against plain ones, on one core and on all.
func BenchmarkCPU(b *testing.B) {
	for _, n := range []int{1 << 20, 1 << 24} {
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchmarkCPU(b, n) })
	}
}

func benchmarkCPU(b *testing.B, n int) {
	s, hostX, hostY := Stream(b, driver.CPU()), slices.Repeat([]float32{1}, n), slices.Repeat([]float32{1}, n)
	x, y, sum := Upload(b, s, hostX), Upload(b, s, hostY), Alloc[float32](b, s, 1)
	for _, c := range []struct {
		name   string
		plain  func()
		launch func() error
	}{
		{"saxpy", func() { plainSaxpy(hostY, 2, hostX) }, func() error { return Saxpy(s, n, y, 2, x) }},
		{"dot", func() { plainDot(hostX, hostY) }, func() error { return Dot(s, sum, n, x, y) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			onDevice := func() {
				require.NoError(b, c.launch())
				require.NoError(b, s.Sync())
			}
			var one, all []float64
			for b.Loop() {
				cores := runtime.GOMAXPROCS(1)
				one = append(one, seconds(onDevice)/seconds(c.plain))
				runtime.GOMAXPROCS(cores)
				all = append(all, seconds(onDevice)/seconds(c.plain))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(one), "one-core/plain")
			b.ReportMetric(median(all), "all-cores/plain")
		})
	}
}

// seconds times f when it is warm.
func seconds(f func()) float64 {
	f()
	start := time.Now()
	f()
	return time.Since(start).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
