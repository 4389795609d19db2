package serverbench

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// makeAndFree makes n things, and then frees them all.
func makeAndFree[T interface{ Free() error }](n int, makeOne func(i int) (T, error)) {
	all := make([]T, n)
	for i := range all {
		all[i] = Must(makeOne(i))
	}
	for _, x := range all {
		Must(0, x.Free())
	}
}

// Each pin has a page of its own.
const pins, apart = 1000, 1 << 12

var pinnable = sync.OnceValue(func() []byte { return bytes.Repeat([]byte{1}, 4*pins*apart) })

var workloads = []struct {
	name string
	n    int
	run  func(s *driver.Stream, n int)
}{
	{"allocations", 20_000, func(s *driver.Stream, n int) {
		makeAndFree(n, func(int) (*devmem.Buffer[byte], error) { return devmem.AllocUninit[byte](s, 8) })
	}},
	{"pins", pins, func(s *driver.Stream, n int) {
		host := pinnable()
		makeAndFree(n, func(i int) (*devmem.Pinned[byte], error) { return devmem.Pin(s.Device(), host[i*apart:][:8]) })
	}},
	{"abandoned-streams", 2000, func(s *driver.Stream, n int) {
		table := Must(devmem.Alloc[byte](s, 8))
		defer table.Free()
		for range n {
			s := Must(s.Device().NewStream())
			x := Must(devmem.AllocUninit[byte](s, 8))
			Must(0, errors.Join(devmem.Copy[byte](s, x, table), x.Free(), s.Close()))
		}
	}},
	{"small-writes", 10_000, func(s *driver.Stream, n int) {
		dst, src := Must(devmem.Alloc[int32](s, n)), Must(devmem.Alloc[int32](s, 1))
		for i := range n {
			Must(0, devmem.Copy[int32](s, dst.Range(i, i+1), src))
		}
		Must(0, errors.Join(s.Sync(), dst.Free(), src.Free()))
	}},
}

// BenchmarkScaling reports how many times as long four times as many take.
func BenchmarkScaling(b *testing.B) {
	for _, w := range workloads {
		for _, name := range []string{"cpu", "emu", "cuda"} {
			b.Run(w.name+"/"+name, func(b *testing.B) {
				if name == "cuda" {
					drivertest.RealGPU(b)
				}
				dev := Must(driver.Open(name))
				s := Stream(b, dev)
				timed := func(n int) float64 {
					runtime.GC()
					start := time.Now()
					w.run(s, n)
					require.NoError(b, errors.Join(s.Sync(), devmem.Trim(dev)))
					return float64(time.Since(start))
				}
				timed(4 * w.n) // so that neither pays for growing the heap
				var ratios []float64
				for b.Loop() {
					ratios = append(ratios, min(timed(4*w.n), timed(4*w.n))/min(timed(w.n), timed(w.n)))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(w.n), "n")
				b.ReportMetric(quantile(ratios, 0.5), "4n/n")
			})
		}
	}
}
