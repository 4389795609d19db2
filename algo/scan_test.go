package algo_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	"github.com/purecuda/purecuda/internal/testing/algotest/operators"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A scanCase is an operator, beside the function of a plain loop.
type scanCase[T any] struct {
	op       algo.Op[T]
	combine  func(a, b T) T
	identity *T // nil if there is none
	random   func(r *rand.Rand, n int) []T
}

func (c scanCase[T]) loop(src []T, rows int, exclusive bool) []T {
	dst := slices.Clone(src)
	for i := range dst {
		if i%rows > 0 {
			dst[i] = c.combine(dst[i-1], src[i])
		}
	}
	for i := len(dst) - 1; exclusive && i >= 0; i-- {
		if dst[i] = *c.identity; i%rows > 0 {
			dst[i] = dst[i-1]
		}
	}
	return dst
}

// check scans random elements from one layout to another, or in place if to is nil.
func (c scanCase[T]) check(t *testing.T, s *driver.Stream, r *rand.Rand, to *algotest.Layout, from algotest.Layout, exclusive bool) {
	t.Helper()
	host := c.random(r, from.Rows*from.Cols)
	src := algotest.Place(t, s, from, host)
	dst, call := src, algo.Scan[T]
	if to != nil {
		dst = algotest.Place[T](t, s, *to, nil)
	}
	if exclusive {
		call = algo.ScanExclusive[T]
	}
	require.NoError(t, call(s, dst.Matrix, src.Matrix, c.op))
	algotest.RequireSameBits(t, c.loop(host, from.Rows, exclusive), dst.Download(t, s), fmt.Sprintf("%T to %+v from %+v, exclusive %t", host, to, from, exclusive))
}

// checkRandomShapes tries that many shapes of up to about that many bytes.
func (c scanCase[T]) checkRandomShapes(t *testing.T, s *driver.Stream, r *rand.Rand, shapes, bytes int) {
	t.Helper()
	for range shapes {
		n := max(bytes/elem.Size[T]()>>r.IntN(3), 2)
		from := algotest.Layout{Rows: n - r.IntN(n/2), Cols: 1}
		if r.IntN(3) > 0 {
			from.Rows = 1 + r.IntN(int(math.Pow(float64(n), r.Float64())))
		}
		unit := 1 + 15*r.IntN(2) // whole vectors, or not
		from.Rows += -from.Rows & (unit - 1)
		from.Cols = max(n/from.Rows, 1)
		to := from
		for _, l := range []*algotest.Layout{&from, &to} {
			l.Gap, l.Offset = unit*r.IntN(2)*r.IntN(4), unit*r.IntN(2)*r.IntN(4)
		}
		c.check(t, s, r, []*algotest.Layout{&to, &to, nil}[r.IntN(3)], from, c.identity != nil && r.IntN(2) == 0)
	}
}

// scanEffort returns how many shapes a test tries, and their size.
func scanEffort(dev *driver.Device, shapes int) (_, bytes int) {
	switch {
	case dev.Kind() == driver.KindEmulated || testing.Short():
		return shapes, 12 << 10
	case dev.Kind() == driver.KindCPU:
		return shapes, 200 << 10
	}
	return 2 * shapes, 3 << 20
}

func checkIntegerScans[T int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | uint | uintptr](t *testing.T, s *driver.Stream, r *rand.Rand) {
	zero, one, least := T(0), T(1), T(0)
	if zero-1 < 0 {
		least = one << (8*elem.Size[T]() - 1)
	}
	most := ^least
	odd := func(r *rand.Rand, n int) []T { // so that a product does not end as 0
		x := algotest.Bits[T](r, n)
		for i := range x {
			x[i] |= 1
		}
		return x
	}
	shapes, bytes := scanEffort(s.Device(), 1)
	for _, c := range []scanCase[T]{
		{algo.Sum[T](), func(a, b T) T { return a + b }, &zero, algotest.Bits[T]},
		{algo.Prod[T](), func(a, b T) T { return a * b }, &one, odd},
		{algo.Min[T](), func(a, b T) T { return min(a, b) }, &most, algotest.Bits[T]},
		{algo.Max[T](), func(a, b T) T { return max(a, b) }, &least, algotest.Bits[T]},
	} {
		c.checkRandomShapes(t, s, r, shapes, bytes)
	}
}

// checkFloatScans uses numbers whose results are exact even in a half, however they are grouped.
func checkFloatScans[T half.Float16 | half.BFloat16 | float32 | float64](t *testing.T, s *driver.Stream, r *rand.Rand) {
	of := func(op algo.Op[T], f func(a, b float64) float64, identity float64, next func(r *rand.Rand) float64) scanCase[T] {
		rounded := algotest.FromFloat[T](identity)
		combine := func(a, b T) T { return algotest.FromFloat[T](f(algotest.ToFloat(a), algotest.ToFloat(b))) }
		return scanCase[T]{op, combine, &rounded, func(r *rand.Rand, n int) []T {
			x := make([]T, n)
			for i := range x {
				x[i] = algotest.FromFloat[T](next(r))
			}
			return x
		}}
	}
	level := 0
	step := func(r *rand.Rand) float64 { // adjacent steps add up to a small number
		last := level
		level = r.IntN(9)
		return float64(level - last)
	}
	factor := func(r *rand.Rand) float64 { return math.Ldexp(float64(2*r.IntN(2)-1), int(step(r))) }
	shapes, bytes := scanEffort(s.Device(), 1)
	for _, c := range []scanCase[T]{
		of(algo.Sum[T](), func(a, b float64) float64 { return a + b }, 0, step),
		of(algo.Prod[T](), func(a, b float64) float64 { return a * b }, 1, factor),
		of(algo.Min[T](), math.Min, math.Inf(1), (*rand.Rand).NormFloat64),
		of(algo.Max[T](), math.Max, math.Inf(-1), (*rand.Rand).NormFloat64),
	} {
		c.checkRandomShapes(t, s, r, shapes, bytes)
	}
}

func TestScanNumbers(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(1, 6))
		for _, check := range []func(*testing.T, *driver.Stream, *rand.Rand){
			checkIntegerScans[int8], checkIntegerScans[int16], checkIntegerScans[int32], checkIntegerScans[int64], checkIntegerScans[int],
			checkIntegerScans[uint8], checkIntegerScans[uint16], checkIntegerScans[uint32], checkIntegerScans[uint64], checkIntegerScans[uint],
			checkIntegerScans[uintptr], checkFloatScans[half.Float16], checkFloatScans[half.BFloat16], checkFloatScans[float32], checkFloatScans[float64],
		} {
			check(t, s, r)
		}
	})
}

func affineScan() scanCase[operators.Affine] {
	identity := operators.Unchanged()
	return scanCase[operators.Affine]{operators.ThenOp, operators.Then, &identity, func(r *rand.Rand, n int) []operators.Affine {
		x := algotest.Bits[operators.Affine](r, n)
		for i := range x {
			x[i].Scale |= 1
		}
		return x
	}}
}

func TestScanOperators(t *testing.T) {
	unit := operators.Unit()
	invertible := func(r *rand.Rand, n int) []operators.Matrix {
		x := algotest.Bits[operators.Matrix](r, n)
		for i, m := range x {
			x[i] = operators.Matrix{m[0] | 1, m[1] &^ 1, m[2], m[3] | 1}
		}
		return x
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(2, 6))
		shapes, bytes := scanEffort(dev, 10)
		affineScan().checkRandomShapes(t, s, r, 2*shapes, 3*bytes)
		scanCase[operators.Run]{operators.JoinOp, operators.Join, nil, algotest.Bits[operators.Run]}.checkRandomShapes(t, s, r, shapes, bytes)
		scanCase[operators.Matrix]{operators.TimesOp, operators.Times, &unit, invertible}.checkRandomShapes(t, s, r, shapes, 8*bytes)
		scanCase[operators.Counts]{operators.AddCountsOp, operators.AddCounts, nil, algotest.Bits[operators.Counts]}.checkRandomShapes(t, s, r, shapes/2, 20*bytes)
	})
}

func byteSumScan() scanCase[uint8] {
	return scanCase[uint8]{algo.Sum[uint8](), func(a, b uint8) uint8 { return a + b }, new(uint8), algotest.Bits[uint8]}
}

// A thread takes 16 bytes at once, in which up to 16 columns start.
func TestScanEveryShortHeight(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(3, 6))
		for rows := 1; rows <= 35; rows++ {
			byteSumScan().check(t, s, r, nil, algotest.Layout{Rows: rows, Cols: 4500 / rows, Gap: rows % 3 / 2}, rows%2 == 0)
		}
	})
}

// A block counts the rows of a column of more than 2^20 as if its middle were missing.
func TestScanTallColumns(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(4, 6))
		byteSumScan().check(t, s, r, nil, algotest.Layout{Rows: 1<<20 + 9008, Cols: 2, Gap: 16}, true)
		if dev.Kind() == driver.KindCUDA && !testing.Short() {
			for _, rows := range []int{1<<20 - 1, 1 << 20, 1<<20 + 1, 3<<20 + 5} {
				affineScan().check(t, s, r, &algotest.Layout{Rows: rows, Cols: 3}, algotest.Layout{Rows: rows, Cols: 3, Gap: 3}, false)
			}
		}
	})
}

func TestScanPast32Bits(t *testing.T) {
	const n = 1<<32 + 1<<20 + 13 // three columns of an odd height
	s := drivertest.RealGPU(t).Stream()
	x := testkit.Alloc[uint8](t, s, n).Slice()
	for _, rows := range []int{n, n / 3, 3} {
		require.NoError(t, ops.Fill(s, x, 1))
		m := testkit.Must(views.NewMatrix(x, rows, n/rows))
		require.NoError(t, algo.Scan(s, m, m, algo.Sum[uint8]()))
		for _, start := range []int{0, n/3 - 500, 1<<31 - 500, 1<<32 - 500, n - 1000} {
			for i, got := range testkit.Must(x.Range(start, start+1000).Download(s)) {
				require.Equal(t, uint8((start+i)%rows+1), got, "element %d in columns of %d", start+i, rows)
			}
		}
	}
}

func TestScanSpecialFloats(t *testing.T) {
	nan, inf, minusZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		for want, c := range map[string]struct {
			op  algo.Op[float64]
			src []float64
		}{
			"[-0 -0 0 +Inf NaN NaN]": {algo.Sum[float64](), []float64{minusZero, minusZero, 0, inf, -inf, 1}},
			"[0 -0 -0 NaN NaN]":      {algo.Min[float64](), []float64{0, minusZero, 0, nan, -1}},
			"[-0 0 0 NaN NaN]":       {algo.Max[float64](), []float64{minusZero, 0, minusZero, nan, 1}},
		} {
			x := testkit.Upload(t, s, c.src).Slice()
			require.NoError(t, algo.Scan(s, x, x, c.op))
			assert.Equal(t, want, fmt.Sprint(testkit.Must(x.Download(s))))
		}

		// A sum in float16 would stop at 2048.
		ones := testkit.Upload(t, s, slices.Repeat([]half.Float16{half.ToFloat16(1)}, 5000)).Slice()
		require.NoError(t, algo.Scan(s, ones, ones, algo.Sum[half.Float16]()))
		assert.Equal(t, half.ToFloat16(5000), testkit.Must(ones.At(s, 4999)))
	})
}

func TestScanOfFloatsRepeats(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(5, 6))
		runs, bytes := scanEffort(dev, 3)
		host, exact := make([]float32, 2*bytes), 0.0
		for i := range host {
			host[i] = r.Float32()
			exact += float64(host[i])
		}
		src, dst := testkit.Upload(t, s, host).Slice(), testkit.Alloc[float32](t, s, len(host)).Slice()
		var first []float32
		for range runs {
			require.NoError(t, algo.Scan(s, dst, src, algo.Sum[float32]()))
			got := testkit.Must(dst.Download(s))
			if first == nil {
				first = got
			}
			algotest.RequireSameBits(t, first, got, "a later run")
		}
		assert.InEpsilon(t, exact, first[len(first)-1], 1e-5)
	})
}

// Each launch of the graph, and each call between them, finds what the one before left in scratch memory.
func TestScanInGraph(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r, c := dev.Stream(), rand.New(rand.NewPCG(6, 6)), affineScan()
		const n = 4000
		x := testkit.Alloc[operators.Affine](t, s, n).Slice()
		twice := func(s *driver.Stream) error {
			return errors.Join(algo.Scan(s, x, x, c.op), algo.ScanExclusive(s, x, x, c.op))
		}
		graph := testkit.Keep(t, testkit.Must(dev.Capture(twice)))
		inRun := func(s *driver.Stream) error { return errors.Join(s.Sync(), dev.Run(t.Context(), twice)) }
		for i, run := range []func(*driver.Stream) error{graph.Launch, twice, graph.Launch, inRun} {
			host := c.random(r, n)
			require.NoError(t, x.CopyFrom(s, host))
			require.NoError(t, run(s))
			algotest.RequireSameBits(t, c.loop(c.loop(host, n, false), n, true), testkit.Must(x.Download(s)), i)
		}
	})
}

func TestScanReportsPanic(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		_, n := scanEffort(dev, 0)
		// The last two cases overflow, so only the totals of whole threads and of whole blocks turn negative.
		for _, c := range []struct{ at, value, others int }{{0, -1, 1}, {n / 2, -1, 1}, {n - 1, -1, 1}, {0, 0, 1 << 26}, {0, 0, 1 << 33 / n}} {
			host := slices.Repeat([]int32{int32(c.others)}, n)
			host[c.at] = int32(c.value)
			x := testkit.Upload(t, s, host).Slice()
			require.NoError(t, algo.Scan(s, x, x, operators.AddCheckedOp))
			err := s.Sync()
			require.ErrorIs(t, err, driver.ErrPanic, c)
			assert.ErrorContains(t, err, "a negative number")
			assert.ErrorContains(t, err, "operators.go")
		}

		// The stream still works. The operator sees neither the elements of two columns, nor what lies between them.
		host := slices.Repeat([]int32{math.MaxInt32 / 7}, 7*1001)
		checked := scanCase[int32]{operators.AddCheckedOp, operators.AddChecked, nil, func(*rand.Rand, int) []int32 { return host }}
		checked.check(t, s, nil, nil, algotest.Layout{Rows: 7, Cols: 1001, Gap: 1}, false)
	})
}

func TestScanOfNothing(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		for _, l := range []algotest.Layout{{Rows: 0, Cols: 3, Gap: 1}, {Rows: 3, Cols: 0}} {
			x := algotest.Place[operators.Run](t, s, l, nil)
			require.NoError(t, algo.Scan(s, x.Matrix, x.Matrix, operators.JoinOp))
			x.RequireUnwritten(t, s)
		}
	})
}

func TestScanRefuses(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, sum := dev.Stream(), algo.Sum[int32]()
		placed := algotest.Place[int32](t, s, algotest.Layout{Rows: 6, Cols: 4}, nil)
		dst, src := placed.Matrix, testkit.Must(views.NewMatrix(testkit.Alloc[int32](t, s, 24), 6, 4))
		freed := testkit.Must(devmem.Alloc[int32](s, 24))
		gone := freed.Slice()
		require.NoError(t, freed.Free())
		for name, scan := range map[string]func(*driver.Stream, views.View[int32], views.View[int32], algo.Op[int32]) error{
			"algo.Scan": algo.Scan[int32], "algo.ScanExclusive": algo.ScanExclusive[int32],
		} {
			testkit.Refused(t, scan(s, dst, src.Chunk(0, 5), sum), algo.ErrShape, name, "6x4", "5x4")
			testkit.Refused(t, scan(s, placed.Slice, src, sum), algo.ErrShape, name, "24x1", "6x4")
			testkit.Refused(t, scan(s, dst.Chunk(0, 5), dst.Chunk(1, 5), sum), algo.ErrOverlap, name, "5x4", "+4 bytes")
			testkit.Refused(t, scan(s, dst.Chunk(0, 5), testkit.Must(views.NewMatrix(placed.Slice.Range(0, 20), 5, 4)), sum), algo.ErrOverlap, name)
			testkit.Refused(t, scan(s, dst, src, algo.Op[int32]{}), driver.ErrArgument, name, "zero Op")
			testkit.Refused(t, scan(s, dst, nil, sum), driver.ErrArgument, name, "src")
			testkit.Refused(t, scan(s, dst.ReadOnly(), src, sum), devmem.ErrReadOnly, name, "dst")
			testkit.Refused(t, scan(s, placed.Slice, gone, sum), devmem.ErrFreed, name, "src")
		}
		testkit.Refused(t, algo.ScanExclusive(s, dst, src, operators.AddCheckedOp), driver.ErrArgument, "AddCheckedOp", "no identity")
		placed.RequireUnwritten(t, s)

		require.NoError(t, algo.Scan(s, src.Chunk(0, 3), src.Chunk(3, 3), sum), "chunks that interleave do not overlap")
	})
}

// Scans leave tags in a stream's scratch memory in place of clearing it. Other algorithms write anything there.
func TestScanSharesScratch(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := testkit.Stream(t, dev), rand.New(rand.NewPCG(7, 6))
		junk, result := testkit.Upload(t, s, slices.Repeat([]uint64{1<<32 | 1}, 20000)).Slice(), testkit.Alloc[uint64](t, s, 1)
		for _, n := range []int{4000, 9000, 4000, 0, 9000, 0} {
			if n == 0 {
				require.NoError(t, algo.Reduce(s, result, junk, algo.Max[uint64]()))
				require.Equal(t, []uint64{1<<32 | 1}, testkit.Must(result.Download(s)))
				continue
			}
			affineScan().check(t, s, r, nil, algotest.Layout{Rows: n, Cols: 1}, false)
			checkCompact[uint32](t, s, r, 8*n, false)
		}
	})
}
