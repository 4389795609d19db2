package algobench

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/optable/babybear"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// operands are long enough for each algorithm to need all of its kernels.
type operands struct {
	s        *driver.Stream
	dst, src devmem.Slice[float32]
	words    devmem.Slice[uint32]
	counts   devmem.Slice[int64]
	keep     devmem.Slice[bool]
}

const elements = 1 << 22

var calls = []struct {
	name string
	call func(o operands) error
}{
	{"Reduce", func(o operands) error { return algo.Reduce(o.s, o.dst.Range(0, 1), o.src, algo.Max[float32]()) }},
	{"ReduceRows", func(o operands) error {
		return algo.ReduceRows(o.s, o.dst.Range(0, 64), Must(views.NewMatrix(o.src, 64, elements/64)), algo.Max[float32]())
	}},
	{"ArgMax", func(o operands) error { return algo.ArgMax(o.s, o.words.Range(0, 1), o.src) }},
	{"Scan", func(o operands) error { return algo.Scan(o.s, o.dst, o.src, algo.Max[float32]()) }},
	{"ScanOperator", func(o operands) error { return algo.Scan(o.s, o.words, o.words, babybear.Mul) }},
	{"Compact", func(o operands) error { return algo.Compact(o.s, o.dst, o.counts.Range(0, 1), o.src, o.keep) }},
	{"Sort", func(o operands) error { return algo.Sort(o.s, o.dst, o.src) }},
	{"SortPairs", func(o operands) error { return algo.SortPairs(o.s, o.dst, o.words, o.src, o.words) }},
	{"Histogram", func(o operands) error { return algo.Histogram(o.s, o.counts, o.src, 0, 1) }},
	{"TopK", func(o operands) error { return algo.TopK(o.s, o.dst.Range(0, 100), o.words.Range(0, 100), o.src) }},
	{"Convert", func(o operands) error { return algo.Convert(o.s, o.words, o.src) }},
}

// BenchmarkFirstCall times each algorithm's first call, until its result is there.
func BenchmarkFirstCall(b *testing.B) {
	dev := drivertest.RealGPU(b)
	for _, c := range calls {
		b.Run(c.name, func(b *testing.B) {
			Cold(b, func() time.Duration {
				s := Stream(b, dev)
				o := operands{
					s, Alloc[float32](b, s, elements).Slice(), Alloc[float32](b, s, elements).Slice(),
					Alloc[uint32](b, s, elements).Slice(), Alloc[int64](b, s, 256).Slice(), Alloc[bool](b, s, elements).Slice(),
				}
				require.NoError(b, s.Sync())
				start := time.Now()
				require.NoError(b, errors.Join(c.call(o), s.Sync()))
				return time.Since(start)
			})
		})
	}
}

// BenchmarkPreload loads the kernels of every algorithm and every number.
func BenchmarkPreload(b *testing.B) {
	dev := drivertest.RealGPU(b)
	Cold(b, func() time.Duration {
		start := time.Now()
		require.NoError(b, algo.Preload(b.Context(), dev))
		return time.Since(start)
	})
}
