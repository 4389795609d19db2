package algo_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	"github.com/purecuda/purecuda/internal/testing/algotest/operators"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
)

// randomFlags keeps none, few, half, most or all, in stretches of any length.
func randomFlags(r *rand.Rand, n int) []bool {
	keep := make([]bool, 0, n)
	for len(keep) < n {
		chance := []float64{0, 0.02, 0.5, 0.98, 1}[r.IntN(5)]
		for range min(1+r.IntN(n), n-len(keep)) {
			keep = append(keep, r.Float64() < chance)
		}
	}
	return keep
}

// keptOver returns old, with the kept elements of src over its start.
func keptOver[T any](old, src []T, keep []bool) (dst []T, count int64) {
	dst = slices.Clone(old)
	for i, x := range src {
		if keep[i] {
			dst[count] = x
			count++
		}
	}
	return dst, count
}

func checkCompact[T any](t *testing.T, s *driver.Stream, r *rand.Rand, bytes int, inPlace bool) {
	t.Helper()
	n := max(bytes/max(elem.Size[T](), 1), 40)
	n -= r.IntN(n / 2)
	column := func(n int) algotest.Layout { return algotest.Layout{Rows: n, Cols: 1, Offset: r.IntN(2) * r.IntN(4)} }
	host, flags := algotest.Bits[T](r, n), randomFlags(r, n)
	src, keep, count := algotest.Place(t, s, column(n), host), algotest.Place(t, s, column(n), flags), algotest.Place[int64](t, s, column(1), nil)
	dst, old := src, host
	if !inPlace {
		old = algotest.Bits[T](r, n+r.IntN(2))
		dst = algotest.Place(t, s, column(len(old)), old)
	}
	require.NoError(t, algo.Compact(s, dst.Slice, count.Slice, src.Slice, keep.Slice))
	want, kept := keptOver(old, host, flags)
	what := fmt.Sprintf("%d of %T, in place %t", n, host, inPlace)
	require.Equal(t, []int64{kept}, count.Download(t, s), what)
	algotest.RequireSameBits(t, want, dst.Download(t, s), what)
}

func TestCompact(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(1, 7))
		rounds, bytes := scanEffort(dev, 4)
		for _, check := range []func(*testing.T, *driver.Stream, *rand.Rand, int, bool){
			checkCompact[uint8], checkCompact[int16], checkCompact[float32], checkCompact[uint64], checkCompact[complex128],
			checkCompact[operators.Run], checkCompact[[3]uint32], checkCompact[operators.Matrix], checkCompact[operators.Counts], checkCompact[struct{}],
		} {
			for round := range rounds {
				check(t, s, r, 2*bytes>>(round/2%2*6), round%2 == 0)
			}
		}
		for _, inPlace := range []bool{false, true} {
			checkCompact[[1025]complex128](t, s, r, 0, inPlace)        // more than one launch moves
			checkCompact[operators.Matrix](t, s, r, 30*bytes, inPlace) // more than 32 tiles
		}
	})
}

func TestCompactOfNothing(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		count := testkit.Upload(t, s, []int64{7})
		require.NoError(t, algo.Compact(s, devmem.Slice[int]{}, count, devmem.Slice[int]{}, devmem.Slice[bool]{}))
		assert.Equal(t, []int64{0}, testkit.Must(count.Download(s)))
	})
}

// A kernel in C++, or a reinterpretation, can leave any byte in a bool.
func TestCompactKeepsAnyByteButZero(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, bytes := dev.Stream(), make([]uint8, 257)
		for i := range bytes {
			bytes[i] = uint8(i)
		}
		x, dst, count := testkit.Upload(t, s, bytes), testkit.Alloc[uint8](t, s, 256), testkit.Alloc[int64](t, s, 1)
		for start := range 2 { // aligned, and not
			src := x.Range(start, start+256)
			require.NoError(t, algo.Compact(s, dst, count, src, testkit.Must(devmem.Reinterpret[bool](src))))
			assert.Equal(t, []int64{255}, testkit.Must(count.Download(s)))
			assert.Equal(t, bytes[1:256], testkit.Must(dst.Range(0, 255).Download(s)))
		}
	})
}

func TestCompactInGraph(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(2, 7))
		const n = 5000
		x, keep, count := testkit.Alloc[uint32](t, s, n), testkit.Alloc[bool](t, s, n), testkit.Alloc[int64](t, s, 1)
		graph := testkit.Keep(t, testkit.Must(dev.Capture(func(s *driver.Stream) error { return algo.Compact(s, x, count, x, keep) })))
		for range 3 {
			host, flags := algotest.Bits[uint32](r, n), randomFlags(r, n)
			require.NoError(t, x.CopyFrom(s, host))
			require.NoError(t, keep.CopyFrom(s, flags))
			require.NoError(t, graph.Launch(s))
			want, kept := keptOver(host, host, flags)
			assert.Equal(t, []int64{kept}, testkit.Must(count.Download(s)))
			algotest.RequireSameBits(t, want, testkit.Must(x.Download(s)), "the graph")
		}
	})
}

// The bytes count 0, 1, ... 255, 0, ... and are their own flags.
func TestCompactPast32Bits(t *testing.T) {
	const n = 1<<32 + 1<<25
	s := drivertest.RealGPU(t).Stream()
	x, dst, count := testkit.Alloc[uint8](t, s, n).Slice(), testkit.Alloc[uint8](t, s, n), testkit.Alloc[int64](t, s, 1)
	require.NoError(t, ops.Fill(s, x, 1))
	require.NoError(t, algo.ScanExclusive(s, x, x, algo.Sum[uint8]()))
	require.NoError(t, algo.Compact(s, dst, count, x, testkit.Must(devmem.Reinterpret[bool](x))))
	const kept = n / 256 * 255
	assert.Equal(t, []int64{kept}, testkit.Must(count.Download(s)))
	for _, start := range []int{0, 1<<31 - 500, 1<<32 - 500, kept - 1000} {
		for i, got := range testkit.Must(dst.Range(start, start+1000).Download(s)) {
			require.Equal(t, uint8((start+i)%255+1), got, "element %d", start+i)
		}
	}
}

func TestCompactRefuses(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		placed, counts := algotest.Place[int64](t, s, algotest.Layout{Rows: 12, Cols: 1}, nil), algotest.Place[int64](t, s, algotest.Layout{Rows: 2, Cols: 1}, nil)
		dst, count, src, keep := placed.Slice, counts.Slice.Range(0, 1), testkit.Alloc[int64](t, s, 8), testkit.Alloc[bool](t, s, 8)
		flagsIn := func(x devmem.Slice[int64]) devmem.Slice[bool] { return testkit.Must(devmem.Reinterpret[bool](x)) }
		testkit.Refused(t, algo.Compact(s, dst.Range(0, 7), count, src, keep), algo.ErrShape, "algo.Compact", "dst has 7", "8 of src")
		testkit.Refused(t, algo.Compact(s, dst, count, src, keep.Range(0, 5)), algo.ErrShape, "keep has 5", "src has 8")
		testkit.Refused(t, algo.Compact(s, dst, count.Range(0, 0), src, keep), algo.ErrShape, "count has 0")
		testkit.Refused(t, algo.Compact(s, dst, counts.Slice, src, keep), algo.ErrShape, "count has 2")
		testkit.Refused(t, algo.Compact(s, dst, count, dst.Range(2, 10), keep), algo.ErrOverlap, "dst", "src", "+16 bytes")
		testkit.Refused(t, algo.Compact(s, dst, count, src, flagsIn(dst.Range(1, 2))), algo.ErrOverlap, "dst", "keep")
		testkit.Refused(t, algo.Compact(s, dst, dst.Range(7, 8), src, keep), algo.ErrOverlap, "dst", "count")
		testkit.Refused(t, algo.Compact(s, dst, src.Range(7, 8), src, keep), algo.ErrOverlap, "count", "src")
		testkit.Refused(t, algo.Compact(s, dst, count, src, flagsIn(count)), algo.ErrOverlap, "count", "keep")
		testkit.Refused(t, algo.Compact(s, dst.ReadOnly(), count, src, keep), devmem.ErrReadOnly, "dst")
		testkit.Refused(t, algo.Compact(s, dst, count, src, nil), driver.ErrArgument, "keep")
		placed.RequireUnwritten(t, s)
		counts.RequireUnwritten(t, s)
	})
}
