package algo_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/optable/babybear"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	"github.com/purecuda/purecuda/internal/testing/algotest/operators"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

const scanBenchBytes = 1 << 30

// A scanBench has memory for the benchmarks of Scan and Compact.
type scanBench struct {
	s        *driver.Stream
	dst, src devmem.Slice[byte]
}

func newScanBench(b *testing.B) scanBench {
	s := drivertest.RealGPU(b).Stream()
	m := scanBench{s, testkit.Alloc[byte](b, s, scanBenchBytes).Slice(), testkit.Alloc[byte](b, s, scanBenchBytes).Slice()}
	repeatOver(b, s, m.src, algotest.Bits[byte](rand.New(rand.NewPCG(1, 1)), 1<<20))
	return m
}

// repeatOver fills x with copies of pattern.
func repeatOver[T any](b *testing.B, s *driver.Stream, x devmem.Slice[T], pattern []T) {
	require.NoError(b, x.Range(0, len(pattern)).CopyFrom(s, pattern))
	for done := len(pattern); done < x.Len(); done *= 2 {
		n := min(done, x.Len()-done)
		require.NoError(b, devmem.Copy(s, x.Range(done, done+n), x.Range(0, n)))
	}
}

// report gives the time of run over that of a copy which reads and writes as many bytes in all.
func (m scanBench) report(b *testing.B, bytes int, run func() error) {
	seconds := testkit.Compare(b, m.s, run, func() error { return devmem.Copy(m.s, m.dst.Range(0, bytes/2), m.src.Range(0, bytes/2)) })
	b.ReportMetric(seconds[0]*1e9, "ns/op")
	b.ReportMetric(seconds[0]/seconds[1], "x-floor")
}

func elementsOf[T any](bytes devmem.Slice[byte]) devmem.Slice[T] {
	return testkit.Must(devmem.Reinterpret[T](bytes.Range(0, bytes.Len()-bytes.Len()%elem.Size[T]())))
}

// benchmarkScan takes as many columns as fit, or one of all the elements if l has no rows.
func benchmarkScan[T any](b *testing.B, m scanBench, name string, op algo.Op[T], l algotest.Layout) {
	n := scanBenchBytes/elem.Size[T]() - l.Offset
	if l.Rows == 0 {
		l.Rows = n
	}
	l.Cols = n / (l.Rows + l.Gap)
	place := func(x devmem.Slice[byte]) views.Matrix[T] {
		return testkit.Must(views.NewMatrixStride(elementsOf[T](x).Range(l.Offset, l.Offset+n), l.Rows, l.Cols, l.Rows+l.Gap))
	}
	b.Run(fmt.Sprintf("%s/rows=%d/gap=%d/offset=%d", name, l.Rows, l.Gap, l.Offset), func(b *testing.B) {
		dst, src := place(m.dst), place(m.src)
		m.report(b, 2*l.Rows*l.Cols*elem.Size[T](), func() error { return algo.Scan(m.s, dst, src, op) })
	})
}

func BenchmarkScan(b *testing.B) {
	m := newScanBench(b)
	for _, l := range []algotest.Layout{
		{}, {Offset: 1}, {Rows: 2}, {Rows: 3}, {Rows: 100}, {Rows: 5000}, {Rows: 1 << 20},
		{Rows: 3, Gap: 1}, {Rows: 1000, Gap: 24}, {Rows: 1001, Gap: 2}, {Rows: 100001, Gap: 2},
	} {
		benchmarkScan(b, m, "float32", algo.Sum[float32](), l)
	}
	for _, l := range []algotest.Layout{{}, {Offset: 1}, {Rows: 3}} {
		benchmarkScan(b, m, "uint8", algo.Sum[uint8](), l)
		benchmarkScan(b, m, "float16", algo.Sum[half.Float16](), l)
		benchmarkScan(b, m, "uint64", algo.Sum[uint64](), l)
		benchmarkScan(b, m, "max-float32", algo.Max[float32](), l)
		benchmarkScan(b, m, "babybear", babybear.Mul, l)
		benchmarkScan(b, m, "matrix", operators.TimesOp, l)
	}
	benchmarkScan(b, m, "counts", operators.AddCountsOp, algotest.Layout{})
}

func benchmarkCompact[T any](b *testing.B, m scanBench) {
	size, r := elem.Size[T](), rand.New(rand.NewPCG(1, 2))
	dst, src := elementsOf[T](m.dst), elementsOf[T](m.src)
	n := src.Len()
	keep, count := testkit.Alloc[bool](b, m.s, n).Slice(), testkit.Alloc[int64](b, m.s, 1)
	for _, c := range []struct {
		percent int
		inPlace bool
	}{{10, false}, {50, false}, {90, false}, {50, true}} {
		b.Run(fmt.Sprintf("size=%d/percent=%d/inplace=%t", size, c.percent, c.inPlace), func(b *testing.B) {
			flags, src := make([]bool, 1<<20), src
			for i := range flags {
				flags[i] = r.IntN(100) < c.percent
			}
			repeatOver(b, m.s, keep, flags)
			if c.inPlace {
				src = dst
			}
			bytes := n + n*size + n*size/100*c.percent
			parts := (bytes-1)/(2*scanBenchBytes) + 1 // so that the floor's copy fits
			n := n / parts
			m.report(b, bytes/parts, func() error { return algo.Compact(m.s, dst, count, src.Range(0, n), keep.Range(0, n)) })
		})
	}
}

func BenchmarkCompact(b *testing.B) {
	m := newScanBench(b)
	for _, benchmark := range []func(*testing.B, scanBench){
		benchmarkCompact[uint8], benchmarkCompact[uint16], benchmarkCompact[uint32], benchmarkCompact[uint64], benchmarkCompact[[3]uint32], benchmarkCompact[operators.Matrix],
	} {
		benchmark(b, m)
	}
}
