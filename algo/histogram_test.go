package algo_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

// A binning is the range and the number of bins of one call.
type binning struct {
	low, high float64
	bins      int
}

// edge is the documented start of a bin.
func (b binning) edge(i int) float64 {
	return b.low + float64(float64(i)*((b.high-b.low)/float64(b.bins)))
}

// isBelow reports whether x is less than edge, without rounding x.
func isBelow[T algo.Number](x T, edge float64) bool {
	if algotest.IsFloat[T]() {
		return algotest.ToFloat(x) < edge
	}
	var exact big.Float
	if v := reflect.ValueOf(x); v.CanInt() {
		exact.SetInt64(v.Int())
	} else {
		exact.SetUint64(v.Uint())
	}
	if rounded, _ := exact.Float64(); rounded != edge {
		return rounded < edge
	}
	return exact.Cmp(big.NewFloat(edge)) < 0
}

func searchHistogram[T algo.Number](src []T, b binning) []int64 {
	counts := make([]int64, b.bins)
	for _, x := range src {
		if isBelow(x, b.high) && !isBelow(x, b.low) {
			counts[sort.Search(b.bins, func(i int) bool { return isBelow(x, b.edge(i)) })-1]++
		}
	}
	return counts
}

// nearEdges returns n numbers, most of which are on an edge or a step or two from one, and half of them at the first few.
func nearEdges[T algo.Number](r *rand.Rand, n int, b binning) []T {
	x := algotest.Bits[T](r, n)
	for i := range x[:n-n/8] {
		edge, step := b.edge(r.IntN([]int{b.bins, min(b.bins, 3)}[i%2]+1)), r.IntN(5)-2
		switch v := reflect.ValueOf(&x[i]).Elem(); {
		case v.CanInt():
			v.SetInt(int64(edge) + int64(step))
		case v.CanUint():
			v.SetUint(uint64(max(edge, 0)) + uint64(step))
		default:
			x[i] = algotest.FromFloat[T](edge)
			elem.BytesOf(&x[i])[0] += byte(step)
		}
	}
	for i, special := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)} {
		if i < n/8 {
			x[n-1-i] = algotest.FromFloat[T](special)
		}
	}
	return x
}

func checkHistogram[T algo.Number](t *testing.T, r *rand.Rand, s *driver.Stream, n int, b binning) {
	t.Helper()
	host := nearEdges[T](r, n, b)
	src := algotest.Place(t, s, algotest.Layout{Rows: n, Cols: 1, Offset: r.IntN(17)}, host)
	counts := algotest.Place[int64](t, s, algotest.Layout{Rows: b.bins, Cols: 1, Offset: r.IntN(3)}, nil)
	require.NoError(t, algo.Histogram(s, counts.Slice, src.Slice.ReadOnly(), b.low, b.high))
	got := counts.Download(t, s)
	for bin, want := range searchHistogram(host, b) {
		if got[bin] != want {
			t.Fatalf("%d of %T in %+v: bin %d has %d, want %d", n, *new(T), b, bin, got[bin], want)
		}
	}
}

// checkHistograms tries the whole range of T, ranges at random, and more bins than are counted in shared memory.
func checkHistograms[T algo.Number](t *testing.T, r *rand.Rand, s *driver.Stream, low, high float64) {
	t.Run(fmt.Sprintf("%T", *new(T)), func(t *testing.T) {
		checkHistogram[T](t, r, s, 2000+r.IntN(2000), binning{low, high, 256})
		checkHistogram[T](t, r, s, r.IntN(40), binning{0, 1, 10})
		checkHistogram[T](t, r, s, r.IntN(2000), binning{-100 * r.Float64(), 300 * r.Float64(), 1 + r.IntN(3000)})
		checkHistogram[T](t, r, s, r.IntN(2000), binning{low / 3, high / 1.1, 1 + r.IntN(20)})
		checkHistogram[T](t, r, s, 3000, binning{low / 2, high, 10_000 + r.IntN(10_000)})
	})
}

func TestHistogramMatchesSearch(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r, s := rand.New(rand.NewPCG(1, 1)), dev.Stream()
		checkHistograms[int8](t, r, s, -1<<7, 1<<7)
		checkHistograms[int16](t, r, s, -1<<15, 1<<15)
		checkHistograms[int32](t, r, s, -1<<31, 1<<31)
		checkHistograms[int64](t, r, s, -1<<63, 1<<63)
		checkHistograms[int](t, r, s, -1<<55, 1<<55)
		checkHistograms[uint8](t, r, s, 0, 1<<8)
		checkHistograms[uint16](t, r, s, 0, 1<<16)
		checkHistograms[uint32](t, r, s, 0, 1<<32)
		checkHistograms[uint64](t, r, s, 0, 1<<64)
		checkHistograms[uint](t, r, s, 0, 1<<54)
		checkHistograms[uintptr](t, r, s, 0, 1e6)
		checkHistograms[half.Float16](t, r, s, -65504, 65504)
		checkHistograms[half.BFloat16](t, r, s, -1e38, 1e38)
		checkHistograms[float32](t, r, s, -1e-40, 1e-39)
		checkHistograms[float64](t, r, s, -8e307, 8e307)

		// The narrowest bins that are allowed.
		checkHistogram[float64](t, r, s, 3000, binning{1, 1 + 201*0x1p-52, 100})
		checkHistogram[int64](t, r, s, 3000, binning{-1<<62 - 1<<20, -1 << 62, 509})
	})
}

// These take several blocks or cores, and each thread several turns.
func TestHistogramLong(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r, s := rand.New(rand.NewPCG(2, 2)), dev.Stream()
		repeat := func(b binning, times int) {
			block := nearEdges[float32](r, 10_007, b)
			want := searchHistogram(block, b)
			for i := range want {
				want[i] *= int64(times)
			}
			counts := testkit.Alloc[int64](t, s, b.bins)
			require.NoError(t, algo.Histogram(s, counts, testkit.Upload(t, s, slices.Repeat(block, times)), b.low, b.high))
			require.True(t, slices.Equal(want, testkit.Must(counts.Download(s))), "%+v", b)
		}
		checkHistogram[uint8](t, r, s, 20_000, binning{3, 250, 7})
		repeat(binning{0, 1, 1000}, 15)
		repeat(binning{-1, 1, dev.Properties().MaxSharedPerBlock/4 + 1}, 100) // in two windows
		repeat(binning{-1, 1, 500_000}, 15)
	})
}

func TestHistogramInGraph(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		src, counts := testkit.Upload(t, s, []float32{0, 1, 1.5, 2}), testkit.Alloc[int64](t, s, 2)
		graph := testkit.Keep(t, testkit.Must(dev.Capture(func(s *driver.Stream) error { return algo.Histogram(s, counts, src, 0, 2) })))
		for range 2 {
			require.NoError(t, graph.Launch(s))
			require.Equal(t, []int64{1, 2}, testkit.Must(counts.Download(s)))
		}
		require.NoError(t, algo.Histogram(s, counts, src.Range(0, 0), 0, 2))
		require.Equal(t, []int64{0, 0}, testkit.Must(counts.Download(s)))
	})
}

func TestHistogramRefuses(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		host := []int64{1, 2, 3, 4, 5, 6, 7, 8}
		all := testkit.Upload(t, s, host)
		counts, src := all.Range(0, 4), all.Range(4, 8)
		for _, bad := range []struct {
			err, kind error
			text      string
		}{
			{algo.Histogram(s, counts, src, 2, 2), driver.ErrArgument, "algo.Histogram: the range [2, 2) is empty"},
			{algo.Histogram(s, counts, src, 3, -1), driver.ErrArgument, "[3, -1) is empty"},
			{algo.Histogram(s, counts, src, math.NaN(), 1), driver.ErrArgument, "[NaN, 1) is empty"},
			{algo.Histogram(s, counts, src, 0, math.Inf(1)), driver.ErrArgument, "[0, +Inf) is too wide"},
			{algo.Histogram(s, counts, src, -1e308, 1e308), driver.ErrArgument, "too wide"},
			{algo.Histogram(s, counts, src, 1<<53, 1<<53+8), driver.ErrArgument, "too narrow for 4 bins"},
			{algo.Histogram(s, counts, src, 0, 1e-310), driver.ErrArgument, "too narrow for 4 bins"},
			{algo.Histogram(s, counts.Range(0, 0), src, 0, 1), algo.ErrShape, "counts has 0 elements"},
			{algo.Histogram(s, counts, counts, 0, 1), algo.ErrOverlap, "+0 bytes"},
			{algo.Histogram(s, counts, all.Range(3, 8), 0, 1), algo.ErrOverlap, "+24 bytes"},
			{algo.Histogram(s, counts.ReadOnly(), src, 0, 1), devmem.ErrReadOnly, "counts"},
			{algo.Histogram[int8](s, counts, nil, 0, 1), driver.ErrArgument, "src"},
		} {
			testkit.Refused(t, bad.err, bad.kind, bad.text)
		}
		require.Equal(t, host, testkit.Must(all.Download(s)))
	})
}
