package algo_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

func generate[T any](n int, next func(r *rand.Rand) T) []T {
	r, x := rand.New(rand.NewPCG(1, 1)), make([]T, n)
	for i := range x {
		x[i] = next(r)
	}
	return x
}

// BenchmarkSortOnCPU gives the time of Sort over that of a copy and slices.Sort. With -cpu 1 both have one core.
func BenchmarkSortOnCPU(b *testing.B) {
	for _, n := range []int{1_000_000, 8_000_000} {
		benchmarkSortOnCPU(b, "uint32", n, (*rand.Rand).Uint32, nil)
		benchmarkSortOnCPU(b, "float32", n, (*rand.Rand).Float32, nil)
		benchmarkSortOnCPU(b, "uint64", n, (*rand.Rand).Uint64, nil)
		benchmarkSortOnCPU(b, "float64", n, (*rand.Rand).NormFloat64, nil)
		benchmarkSortOnCPU(b, "uint64-few", n, func(r *rand.Rand) uint64 { return r.Uint64N(16) * 0x9e3779b97f4a7c15 }, nil)
		benchmarkSortOnCPU(b, "uint32-sorted", n, (*rand.Rand).Uint32, slices.Sort)
		benchmarkSortOnCPU(b, "uint32-reversed", n, (*rand.Rand).Uint32, func(x []uint32) {
			slices.Sort(x)
			slices.Reverse(x)
		})
	}
}

func benchmarkSortOnCPU[K interface {
	algo.Number
	cmp.Ordered
}](b *testing.B, name string, n int, next func(*rand.Rand) K, arrange func([]K)) {
	b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
		s, keys, sorted := driver.CPU().Stream(), generate(n, next), make([]K, n)
		if arrange != nil {
			arrange(keys)
		}
		dst, src := testkit.Alloc[K](b, s, n), testkit.Upload(b, s, keys)
		seconds := testkit.Compare(b, s, func() error { return algo.Sort(s, dst, src) }, func() error {
			copy(sorted, keys)
			slices.Sort(sorted)
			return nil
		})
		b.ReportMetric(seconds[0]*1e9/float64(n), "ns/key")
		b.ReportMetric(seconds[0]/seconds[1], "x-slices.Sort")
	})
}

// BenchmarkHistogram gives, on a GPU, the time of Histogram over its floor: a copy that moves as many bytes as it reads.
// The command purecuda bench compares it, and the sorts, with CUB.
func BenchmarkHistogram(b *testing.B) {
	benchmarkHistogram(b, "uint8", 256, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) }, 4, 256)
	benchmarkHistogram(b, "uint8-equal", 256, func(*rand.Rand) uint8 { return 1 }, 256)
	benchmarkHistogram(b, "uint16", 1<<16, func(r *rand.Rand) uint16 { return uint16(r.Uint32()) }, 256, 1<<16)
	benchmarkHistogram(b, "float32", 1, (*rand.Rand).Float32, 4, 1000, 50_000, 1_000_000)
	benchmarkHistogram(b, "float32-skewed", 1, func(r *rand.Rand) float32 { return float32(math.Pow(r.Float64(), 16)) }, 1000, 1_000_000)
}

func benchmarkHistogram[T algo.Number](b *testing.B, name string, high float64, next func(*rand.Rand) T, binCounts ...int) {
	const n, block = 1 << 28, 1 << 21
	for _, bins := range binCounts {
		b.Run(fmt.Sprint(name, "/", bins), func(b *testing.B) {
			s := drivertest.RealGPU(b).Stream()
			src, counts, numbers := testkit.Alloc[T](b, s, n), testkit.Alloc[int64](b, s, bins), testkit.Upload(b, s, generate(block, next))
			for i := 0; i < n; i += block {
				require.NoError(b, devmem.Copy(s, src.Range(i, i+block), numbers))
			}
			seconds := testkit.Compare(b, s, func() error { return algo.Histogram(s, counts, src, 0, high) },
				func() error { return devmem.Copy(s, src.Range(0, n/2), src.Range(n/2, n)) })
			b.ReportMetric(seconds[0]*1e6, "µs")
			b.ReportMetric(seconds[0]/seconds[1], "x-floor")
		})
	}
}
