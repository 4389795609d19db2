package algo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	"github.com/purecuda/purecuda/internal/testing/algotest/operators"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// A reduceTrial draws the matrices of a property test. An emulated GPU gets fewer and smaller ones, which are cut finer.
type reduceTrial struct {
	*testing.T
	s             *driver.Stream
	r             *rand.Rand
	layouts, size int // of one operator; the most bytes in a matrix
}

func eachReduceTrial(t *testing.T, test func(reduceTrial)) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		trial := reduceTrial{t, Stream(t, dev), rand.New(rand.NewPCG(1, 2)), 4, 48 << 10}
		if dev.Kind() == driver.KindCUDA && !testing.Short() {
			trial.layouts, trial.size = 24, 1<<20
			test(trial)
		}
		saved := tuning.Reduce
		defer func() { tuning.Reduce = saved }()
		tuning.Reduce.LaneLoads, tuning.Reduce.PieceTiles, tuning.Reduce.FanIn, tuning.Reduce.CPUPiece = 1, 1, 2, 100
		test(trial)
		require.NoError(t, trial.s.Sync())
	})
}

// layout returns a matrix that is not empty. The logarithm of its height is uniform.
func (c reduceTrial) layout(elemSize int) algotest.Layout {
	upTo := func(most int) int { return int(math.Pow(float64(most+1), c.r.Float64())) }
	n := max(c.size/elemSize, 600)
	n -= c.r.IntN(n * 3 / 4)
	l := algotest.Layout{Rows: upTo(n)}
	if c.r.IntN(3) == 0 {
		l.Rows = 1 << int(math.Log2(float64(l.Rows)))
	}
	l.Cols = n / l.Rows
	if c.r.IntN(2) == 0 {
		l.Gap = upTo(min(4*l.Rows, 200))
	}
	if c.r.IntN(2) == 0 {
		l.Offset = upTo(40)
	}
	return l
}

// A reduceModel is an operator as a plain loop has it.
type reduceModel[T any] struct {
	op     algo.Op[T]
	random func(r *rand.Rand, n int) []T
	fold   func(x []T) T
}

func inTurn[T any](combine func(a, b T) T) func([]T) T {
	return func(x []T) T {
		a := x[0]
		for _, v := range x[1:] {
			a = combine(a, v)
		}
		return a
	}
}

func (m reduceModel[T]) check(c reduceTrial, layouts int) {
	for range layouts {
		l := c.layout(elem.Size[T]())
		m.checkLayout(c.T, c.s, l, m.random(c.r, l.Rows*l.Cols))
	}
}

func (m reduceModel[T]) checkLayout(t *testing.T, s *driver.Stream, l algotest.Layout, host []T) {
	src := algotest.Place(t, s, l, host).Matrix.ReadOnly()
	byColumn, byRow, row := make([]T, l.Cols), make([]T, l.Rows), make([]T, l.Cols)
	for j := range byColumn {
		byColumn[j] = m.fold(host[j*l.Rows:][:l.Rows])
	}
	for i := range byRow {
		for j := range row {
			row[j] = host[i+j*l.Rows]
		}
		byRow[i] = m.fold(row)
	}
	check := func(name string, reduce func(*driver.Stream, devmem.Mem[T], views.View[T], algo.Op[T]) error, want []T) {
		dst := algotest.Place[T](t, s, algotest.Layout{Rows: len(want), Cols: 1, Offset: l.Offset}, nil)
		require.NoError(t, reduce(s, dst.Slice, src, m.op))
		for i, got := range dst.Download(t, s) {
			bothNaN := algotest.IsFloat[T]() && math.IsNaN(algotest.ToFloat(got)) && math.IsNaN(algotest.ToFloat(want[i]))
			if !bothNaN && !slices.Equal(elem.BytesOf(&got), elem.BytesOf(&want[i])) {
				t.Fatalf("%s of %T in %+v: result %d is %v, want %v", name, got, l, i, got, want[i])
			}
		}
	}
	check("Reduce", algo.Reduce, byColumn)
	check("ReduceRows", algo.ReduceRows, byRow)
}

func integerModels[T interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | uint | uintptr
}]() []reduceModel[T] {
	odd := func(r *rand.Rand, n int) []T { // a product of others soon wraps to 0
		x := algotest.Bits[T](r, n)
		for i := range x {
			x[i] |= 1
		}
		return x
	}
	return []reduceModel[T]{
		{algo.Sum[T](), algotest.Bits[T], inTurn(func(a, b T) T { return a + b })},
		{algo.Prod[T](), odd, inTurn(func(a, b T) T { return a * b })},
		{algo.Min[T](), algotest.Bits[T], slices.Min[[]T]},
		{algo.Max[T](), algotest.Bits[T], slices.Max[[]T]},
	}
}

// floatModels have elements whose results do not depend on the grouping.
func floatModels[T algo.Number]() []reduceModel[T] {
	from := func(value func(r *rand.Rand) float64) func(*rand.Rand, int) []T {
		return func(r *rand.Rand, n int) []T {
			x := make([]T, n)
			for i := range x {
				x[i] = algotest.FromFloat[T](value(r))
			}
			return x
		}
	}
	exactly := func(combine func(a, b float64) float64) func([]T) T {
		return func(x []T) T {
			a := algotest.ToFloat(x[0])
			for _, v := range x[1:] {
				a = combine(a, algotest.ToFloat(v))
			}
			return algotest.FromFloat[T](a)
		}
	}
	signs := from(func(r *rand.Rand) float64 { return float64(2*r.IntN(2) - 1) })
	return []reduceModel[T]{
		{algo.Sum[T](), algotest.Numbers[T], exactly(func(a, b float64) float64 { return a + b })},
		{algo.Prod[T](), signs, exactly(func(a, b float64) float64 { return a * b })},
		{algo.Min[T](), from((*rand.Rand).NormFloat64), exactly(func(a, b float64) float64 { return min(a, b) })},
		{algo.Max[T](), from((*rand.Rand).NormFloat64), exactly(func(a, b float64) float64 { return max(a, b) })},
	}
}

// checkModels spends most on the sum, since the operators of one size take the same paths.
func checkModels[T any](c reduceTrial, models []reduceModel[T]) {
	models[0].check(c, c.layouts)
	c.size /= 8
	for _, m := range models[1:] {
		m.check(c, 1)
	}
}

func TestReduceNumbers(t *testing.T) {
	eachReduceTrial(t, func(c reduceTrial) {
		checkModels(c, integerModels[uint8]())
		checkModels(c, integerModels[int64]())
		checkModels(c, floatModels[half.Float16]())
		checkModels(c, floatModels[float32]())
		c.layouts, c.size = 1, c.size/2
		checkModels(c, integerModels[int8]())
		checkModels(c, integerModels[int16]())
		checkModels(c, integerModels[uint16]())
		checkModels(c, integerModels[int32]())
		checkModels(c, integerModels[uint32]())
		checkModels(c, integerModels[uint64]())
		checkModels(c, integerModels[int]())
		checkModels(c, integerModels[uint]())
		checkModels(c, integerModels[uintptr]())
		checkModels(c, floatModels[half.BFloat16]())
		checkModels(c, floatModels[float64]())
	})
}

var affineModel = reduceModel[operators.Affine]{operators.ThenOp, func(r *rand.Rand, n int) []operators.Affine {
	x := algotest.Bits[operators.Affine](r, n)
	for i := range x {
		x[i].Scale |= 1
	}
	return x
}, inTurn(operators.Then)}

func TestReduceOperators(t *testing.T) {
	invertible := func(r *rand.Rand, n int) []operators.Matrix {
		x := algotest.Bits[operators.Matrix](r, n)
		for i, m := range x {
			x[i] = operators.Matrix{m[0] | 1, m[1], m[2] &^ 1, m[3] | 1}
		}
		return x
	}
	small := func(r *rand.Rand, n int) []int32 {
		x := make([]int32, n)
		for i := range x {
			x[i] = r.Int32N(100)
		}
		return x
	}
	eachReduceTrial(t, func(c reduceTrial) {
		affineModel.check(c, 2*c.layouts)
		reduceModel[operators.Run]{operators.JoinOp, algotest.Bits[operators.Run], inTurn(operators.Join)}.check(c, c.layouts)
		reduceModel[operators.Matrix]{operators.TimesOp, invertible, inTurn(operators.Times)}.check(c, c.layouts)
		reduceModel[operators.Counts]{operators.AddCountsOp, algotest.Bits[operators.Counts], inTurn(operators.AddCounts)}.check(c, c.layouts/2)
		reduceModel[int32]{operators.AddCheckedOp, small, inTurn(operators.AddChecked)}.check(c, c.layouts)
	})
}

// These shapes reach what small random ones seldom do: several levels of pieces, several bands, and tiles of short rows.
func TestReduceShapes(t *testing.T) {
	eachReduceTrial(t, func(c reduceTrial) {
		for _, l := range []algotest.Layout{
			{Rows: 1, Cols: 1}, {Rows: 9000, Cols: 2, Offset: 1}, {Rows: 200, Cols: 170}, {Rows: 290, Cols: 30, Offset: 1}, {Rows: 301, Cols: 70, Gap: 2},
			{Rows: 3, Cols: 4000, Offset: 3}, {Rows: 8, Cols: 700}, {Rows: 5, Cols: 900, Gap: 30},
		} {
			floatModels[float32]()[0].checkLayout(c.T, c.s, l, algotest.Numbers[float32](c.r, l.Rows*l.Cols))
			affineModel.checkLayout(c.T, c.s, l, affineModel.random(c.r, l.Rows*l.Cols))
			integerModels[uint8]()[0].checkLayout(c.T, c.s, l, algotest.Bits[uint8](c.r, l.Rows*l.Cols))
		}
	})
}

// An Affine may start at any multiple of 4 bytes, and then no vector holds whole ones.
func TestReduceMisalignedElements(t *testing.T) {
	eachReduceTrial(t, func(c reduceTrial) {
		host := affineModel.random(c.r, 3000)
		bytes := Upload(c, c.s, append(make([]byte, 4), elem.Bytes(host)...))
		src, dst := Must(devmem.Reinterpret[operators.Affine](bytes.Range(4, bytes.Len()))), Alloc[operators.Affine](c, c.s, 1).Slice()
		require.NoError(c, algo.Reduce(c.s, dst, src, operators.ThenOp))
		assert.Equal(c, affineModel.fold(host), Must(dst.At(c.s, 0)))
	})
}

func TestReduceIntoAGap(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		all := Upload(t, s, []int16{1, 2, 3, 0, 0, 0, 4, 5, 6, 0, 0, 0, 7, 8, 9})
		src := Must(views.NewMatrixStride(all, 3, 3, 6))
		require.NoError(t, algo.Reduce(s, all.Range(3, 6), src, algo.Sum[int16]()))
		require.NoError(t, algo.ReduceRows(s, all.Range(9, 12), src, algo.Sum[int16]()))
		assert.Equal(t, []int16{1, 2, 3, 6, 15, 24, 4, 5, 6, 12, 15, 18, 7, 8, 9}, Must(all.Download(s)))
	})
}

func TestReduceSpecialFloats(t *testing.T) {
	nan, inf, minus0 := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	columns := [][]float64{{minus0, minus0}, {minus0, 0}, {0, minus0}, {1, nan}, {nan, 1}, {inf, -inf}, {inf, 0}, {-inf, -inf}, {60000, 60000}}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		checkSpecialFloats[half.Float16](t, s, columns)
		checkSpecialFloats[float32](t, s, columns)
		checkSpecialFloats[float64](t, s, columns)
	})
}

func checkSpecialFloats[T algo.Number](t *testing.T, s *driver.Stream, columns [][]float64) {
	for _, m := range floatModels[T]() {
		for _, rows := range []int{2, 301} { // the second value, and then the first as often as it takes
			var host []T
			for _, c := range columns {
				host = append(append(host, algotest.FromFloat[T](c[1])), slices.Repeat([]T{algotest.FromFloat[T](c[0])}, rows-1)...)
			}
			m.checkLayout(t, s, algotest.Layout{Rows: rows, Cols: len(columns) - rows/301}, host)
		}
	}
}

func checkEmptyLines[T comparable](t *testing.T, s *driver.Stream, op algo.Op[T], want T) {
	const n = 300
	for _, l := range []algotest.Layout{{Cols: n}, {Rows: n}} {
		dst, reduce := algotest.Place[T](t, s, algotest.Layout{Rows: n, Cols: 1}, nil), algo.Reduce[T]
		if l.Cols == 0 {
			reduce = algo.ReduceRows
		}
		require.NoError(t, reduce(s, dst.Slice, algotest.Place[T](t, s, l, nil).Matrix, op))
		assert.Equal(t, elem.Bytes(slices.Repeat([]T{want}, n)), elem.Bytes(dst.Download(t, s)), "%T", want)
	}
}

func TestReduceNothing(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		checkEmptyLines(t, s, algo.Sum[float32](), 0)
		checkEmptyLines(t, s, algo.Prod[half.BFloat16](), half.ToBFloat16(1))
		checkEmptyLines(t, s, algo.Prod[uint8](), 1)
		checkEmptyLines(t, s, algo.Min[float64](), math.Inf(1))
		checkEmptyLines(t, s, algo.Max[half.Float16](), half.Float16FromBits(0xfc00))
		checkEmptyLines(t, s, algo.Min[int16](), math.MaxInt16)
		checkEmptyLines(t, s, algo.Max[int64](), math.MinInt64)
		checkEmptyLines(t, s, algo.Min[uint32](), math.MaxUint32)
		checkEmptyLines(t, s, operators.ThenOp, operators.Unchanged())
		assert.NoError(t, algo.Reduce(s, devmem.Slice[int32]{}, views.Matrix[int32]{}, operators.AddCheckedOp))
	})
}

func TestReduceRefusals(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, sum := Stream(t, dev), algo.Sum[int32]()
		out, in := algotest.Place[int32](t, s, algotest.Layout{Rows: 4, Cols: 1}, nil), algotest.Place[int32](t, s, algotest.Layout{Rows: 3, Cols: 4}, nil)
		dst, src := out.Slice, in.Matrix
		Refused(t, algo.Reduce(s, dst.Range(0, 3), src, sum), algo.ErrShape, "algo.Reduce: dst has 3 elements, want 4", "3x4 src")
		Refused(t, algo.ReduceRows(s, dst, src, sum), algo.ErrShape, "algo.ReduceRows: dst has 4 elements, want 3", "each row")
		Refused(t, algo.Reduce(s, in.Slice.Range(2, 6), src, sum), algo.ErrOverlap, "4x1 dst", "3x4 src", "-8 bytes")
		Refused(t, algo.Reduce(s, dst, src, algo.Op[int32]{}), driver.ErrArgument, "zero Op")
		Refused(t, algo.Reduce(s, dst, src.Chunk(0, 0), operators.AddCheckedOp), algo.ErrShape, "0x4 src", "AddCheckedOp has no identity")
		Refused(t, algo.ReduceRows(s, dst.Range(0, 3), src.Range(0, 3, 0, 0), operators.AddCheckedOp), algo.ErrShape, "each row of the 3x0 src")
		Refused(t, algo.Reduce(s, dst.ReadOnly(), src, sum), devmem.ErrReadOnly, "dst")
		Refused(t, algo.Reduce(s, dst, src.Chunk(2, 2), sum), devmem.ErrRange, "src")
		Refused(t, algo.Reduce(s, nil, src, sum), driver.ErrArgument, "dst")
		out.RequireUnwritten(t, s)
		in.RequireUnwritten(t, s)
	})
}

func TestReducePanicIsAnError(t *testing.T) {
	eachReduceTrial(t, func(c reduceTrial) {
		for _, l := range []algotest.Layout{{Rows: 5000, Cols: 1}, {Rows: 3, Cols: 5000}, {Rows: 200, Cols: 60}} {
			for _, at := range []int{0, l.Rows*l.Cols - 1} {
				host := slices.Repeat([]int32{1}, l.Rows*l.Cols)
				host[at] = -1
				src := algotest.Place(c, c.s, l, host).Matrix
				require.NoError(c, algo.Reduce(c.s, Alloc[int32](c, c.s, l.Cols), src, operators.AddCheckedOp))
				Refused(c, c.s.Sync(), driver.ErrPanic, "operators.go:", "a negative number")
				if l.Cols > 1 {
					require.NoError(c, algo.ReduceRows(c.s, Alloc[int32](c, c.s, l.Rows), src, operators.AddCheckedOp))
					Refused(c, c.s.Sync(), driver.ErrPanic, "a negative number")
				}
			}
			integerModels[int32]()[0].checkLayout(c.T, c.s, l, algotest.Bits[int32](c.r, l.Rows*l.Cols)) // no counter is left wrong
		}
	})
}

func TestReduceRepeatsItsBits(t *testing.T) {
	eachReduceTrial(t, func(c reduceTrial) {
		host, exact := make([]float32, c.size), 0.0
		for i := range host {
			host[i] = c.r.Float32()
			exact += float64(host[i])
		}
		src, dst := Upload(c, c.s, host).Slice(), Alloc[float32](c, c.s, 5)
		graph := Keep(c, Must(c.s.Device().Capture(func(s *driver.Stream) error { return algo.Reduce(s, dst.Range(0, 1), src, algo.Sum[float32]()) })))
		for i := 1; i < 3; i++ {
			require.NoError(c, graph.Launch(c.s))
			require.NoError(c, algo.Reduce(c.s, dst.Range(i, i+1), dst.Range(0, 1), algo.Max[float32]()))
			require.NoError(c, algo.Reduce(c.s, dst.Range(i+2, i+3), src, algo.Sum[float32]()))
		}
		got := Must(dst.Download(c.s))
		assert.InEpsilon(c, exact, got[0], 1e-6)
		assert.Equal(c, slices.Repeat(got[:1], 5), got)
	})
}
