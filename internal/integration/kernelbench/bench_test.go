package kernelbench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu/abi"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

const maxElement = 16 // bytes, of the streaming kernels

func variantNames() []string { return strings.Split(*variants, ",") }

// goLaunchers returns a launcher of the kernel for each variant.
func (p *problem) goLaunchers(name string) (launchers []func() error) {
	for _, variant := range variantNames() {
		launchers = append(launchers, p.goLauncher(build(p.tb, variant)[name]))
	}
	return launchers
}

// streaming sets up the copy of elements of one size, and returns a plain copy of the same bytes.
func (p *problem) streaming(size int) func() error {
	n := p.size(200_000_000/size, 9000) &^ 7
	words := n * size / 8 // which are faster to fill and compare than bytes
	dst, src := watched(p, words, p.random.Uint64), filled(p, words, p.random.Uint64)
	p.counts = []int{n}
	p.goArgs = append(p.goArgs, func(l *abi.Launch) {
		abi.Pointer(l, "dst", dst, words, driver.Write)
		abi.Value(l, int64(n))
		abi.Pointer(l, "src", src, words, driver.Read)
		abi.Value(l, int64(n))
	})
	return func() error { return devmem.Copy(p.s, dst, src) }
}

// onEachGPU runs test on the emulator, and on a real GPU if there is one.
func onEachGPU(t *testing.T, test func(*testing.T, *driver.Device)) {
	t.Run("emu", func(t *testing.T) { test(t, drivertest.NewGPU(t)) })
	t.Run("cuda", func(t *testing.T) { test(t, drivertest.RealGPU(t)) })
}

func TestSameResultsOnDevice(t *testing.T) { onEachGPU(t, testSameResults) }

func testSameResults(t *testing.T, dev *driver.Device) {
	module := Must(dev.LoadModule([]byte(cudaPTX)))
	defer module.Close()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p := newProblem(t, dev, false)
			c.setUp(p)
			p.check(append([]func() error{p.cudaLauncher(module, c.name)}, p.goLaunchers(c.name)...))
		})
	}
	for size := 1; size <= maxElement; size++ {
		name := fmt.Sprint("Stream", size)
		t.Run(name, func(t *testing.T) {
			p := newProblem(t, dev, false)
			p.check(append([]func() error{p.streaming(size)}, p.goLaunchers(name)...))
		})
	}
}

// Many of these kernels have barriers or shuffles after their checks, which must go on without the threads that panic.
func TestShortSlicesPanicOnDevice(t *testing.T) {
	onEachGPU(t, func(t *testing.T, dev *driver.Device) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				p := newProblem(t, dev, false)
				c.setUp(p)
				launch := p.goLauncher(build(t, "checked")[c.name])
				for p.shortened = p.slices; p.shortened > 0; p.shortened-- {
					p.reset()
					require.NoError(t, launch())
					require.ErrorIs(t, p.s.Sync(), driver.ErrPanic, "slice %d", p.shortened)
				}
				require.NoError(t, launch())
				require.NoError(t, p.s.Sync())
			})
		}
	})
}

func TestEveryArrayIsInRegisters(t *testing.T) {
	kernels := build(t, "checked")
	require.Len(t, kernels, len(cases)+maxElement)
	for name, k := range kernels {
		assert.NotContains(t, strings.Join(k.Report, "\n"), "local memory", name)
	}
}

// BenchmarkAgainstCUDA reports the time of the C++ kernel, and that of each build of the Go one over it.
func BenchmarkAgainstCUDA(b *testing.B) {
	dev := drivertest.RealGPU(b)
	module := Must(dev.LoadModule([]byte(cudaPTX)))
	defer module.Close()
	var all [][]float64
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			p := newProblem(b, dev, true)
			c.setUp(p)
			all = append(all, p.compare(b, p.cudaLauncher(module, c.name), p.goLaunchers(c.name)))
		})
	}
	b.Run("GeometricMean", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for i, variant := range variantNames() {
			logSum := 0.0
			for _, ratios := range all {
				logSum += math.Log(ratios[i])
			}
			b.ReportMetric(math.Exp(logSum/float64(len(all))), variant)
		}
	})
}

// BenchmarkAgainstCopy reports the time of the driver's copy, and that of each build of a `for` kernel over it.
func BenchmarkAgainstCopy(b *testing.B) {
	dev := drivertest.RealGPU(b)
	for size := 1; size <= maxElement; size++ {
		name := fmt.Sprint("Stream", size)
		b.Run(name, func(b *testing.B) {
			p := newProblem(b, dev, true)
			p.compare(b, p.streaming(size), p.goLaunchers(name))
		})
	}
}

// compare checks the results, times the launchers in turn, and returns the ratios of their medians to the baseline's.
func (p *problem) compare(b *testing.B, baseline func() error, others []func() error) (ratios []float64) {
	launchers := append([]func() error{baseline}, others...)
	p.check(launchers)
	times := make([][]float64, len(launchers))
	for b.Loop() {
		for i, launch := range launchers {
			times[i] = append(times[i], p.microseconds(launch))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "baseline-µs")
	for i, variant := range variantNames() {
		ratios = append(ratios, median(i+1)/median(0))
		b.ReportMetric(ratios[i], variant)
	}
	return ratios
}

// microseconds returns the GPU's time for one launch. One that is not timed goes first, so that the GPU never waits for the host.
func (p *problem) microseconds(launch func() error) float64 {
	const launches = 3
	require.NoError(p.tb, launch())
	start := Must(p.s.RecordTimed())
	defer start.Close()
	for range launches {
		require.NoError(p.tb, launch())
	}
	end := Must(p.s.RecordTimed())
	defer end.Close()
	require.NoError(p.tb, p.s.Sync())
	return Must(end.Since(start)).Seconds() * 1e6 / launches
}
