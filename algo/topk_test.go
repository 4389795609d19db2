package algo_test

import (
	"cmp"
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
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

type topKCase struct {
	algotest.Layout
	k       int
	pattern string
}

var topKPatterns = []string{"bits", "few", "close", "sparse", "clustered", "ascending", "descending", "equal", "least"}

func topKInput[T algo.Number](r *rand.Rand, c topKCase, compare func(a, b T) int) []T {
	x, size := algotest.Bits[T](r, c.Rows*c.Cols), elem.Size[T]()
	few := algotest.Bits[T](r, 64)
	if algotest.IsFloat[T]() {
		for i, special := range []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), math.Inf(1)} {
			few[i] = algotest.FromFloat[T](special)
		}
	} else {
		few[0] = *new(T)
	}
	least := slices.MinFunc(few, compare)
	switch c.pattern {
	case "few":
		few = few[:2+r.IntN(5)]
		for i := range x {
			x[i] = few[r.IntN(len(few))]
		}
	case "close": // most differ only in the last byte, and others spread the range
		for i := range x {
			if r.IntN(c.Rows) > c.k/2 {
				copy(elem.Bytes(x)[i*size+1:][:size-1], elem.Bytes(few[9:])[1:])
			}
		}
	case "sparse", "clustered", "least":
		start := r.IntN(len(x))
		for i := range x {
			kept := c.pattern == "sparse" && r.IntN(c.Rows) < c.k || c.pattern == "clustered" && uint(i-start) < uint(4*c.k)
			if !kept {
				x[i] = least
			}
		}
	case "equal":
		x = slices.Repeat(few[r.IntN(8):][:1], len(x))
	case "ascending", "descending":
		if slices.SortFunc(x, compare); c.pattern == "descending" {
			slices.Reverse(x)
		}
	}
	return x
}

// bestRows returns the rows of the k largest elements. It sorts a few rows at a time, and keeps the best.
func bestRows[T any](column []T, k int, compare func(a, b T) int) (rows []int) {
	last := -1
	for row, x := range column {
		if last < 0 || compare(x, column[last]) > 0 {
			rows = append(rows, row)
		}
		if len(rows) == 4*k || row == len(column)-1 {
			slices.SortFunc(rows, func(a, b int) int { return cmp.Or(compare(column[b], column[a]), a-b) })
			rows, last = rows[:k], rows[k-1]
		}
	}
	return rows
}

type enqueuer func(s *driver.Stream, call func(*driver.Stream) error) error

func checkTopK[I uint32 | int64, T algo.Number](t *testing.T, s *driver.Stream, r *rand.Rand, compare func(a, b T) int, c topKCase, enqueue enqueuer) {
	t.Run(fmt.Sprintf("%T,%v", *new(T), c), func(t *testing.T) {
		host := topKInput(r, c, compare)
		layout := func() algotest.Layout {
			return algotest.Layout{Rows: c.k, Cols: c.Cols, Gap: r.IntN(3), Offset: r.IntN(3)}
		}
		src, values, index := algotest.Place(t, s, c.Layout, host), algotest.Place[T](t, s, layout(), nil), algotest.Place[I](t, s, layout(), nil)
		require.NoError(t, enqueue(s, func(s *driver.Stream) error { return algo.TopK(s, values.Matrix, index.Matrix, src.Matrix) }))
		var wantValues []T
		var wantIndex []I
		for column := range slices.Chunk(host, c.Rows) {
			for _, row := range bestRows(column, c.k, compare) {
				wantValues, wantIndex = append(wantValues, column[row]), append(wantIndex, I(row))
			}
		}
		for i, got := range index.Download(t, s) {
			if got != wantIndex[i] {
				t.Fatalf("index %d of column %d is %d, not %d", i%c.k, i/c.k, got, wantIndex[i])
			}
		}
		require.True(t, slices.Equal(elem.Bytes(wantValues), elem.Bytes(values.Download(t, s))), "values")
	})
}

func compareHalves[T interface{ Float32() float32 }](a, b T) int {
	return cmp.Compare(a.Float32(), b.Float32())
}

type topKCheck func(t *testing.T, s *driver.Stream, r *rand.Rand, c topKCase, enqueue enqueuer)

func topKCheckOf[I uint32 | int64, T algo.Number](compare func(a, b T) int) topKCheck {
	return func(t *testing.T, s *driver.Stream, r *rand.Rand, c topKCase, enqueue enqueuer) {
		checkTopK[I](t, s, r, compare, c, enqueue)
	}
}

// Any four that follow each other have all sizes.
var topKChecks = []topKCheck{
	topKCheckOf[uint32](cmp.Compare[float32]), topKCheckOf[int64](cmp.Compare[float64]),
	topKCheckOf[int64](compareHalves[half.Float16]), topKCheckOf[uint32](cmp.Compare[uint8]),
	topKCheckOf[int64](cmp.Compare[int32]), topKCheckOf[uint32](cmp.Compare[int]),
	topKCheckOf[uint32](compareHalves[half.BFloat16]), topKCheckOf[int64](cmp.Compare[int8]),
	topKCheckOf[uint32](cmp.Compare[uint32]), topKCheckOf[int64](cmp.Compare[uint64]),
	topKCheckOf[int64](cmp.Compare[int16]), topKCheckOf[int64](cmp.Compare[uint8]),
}

func atOnce(s *driver.Stream, call func(*driver.Stream) error) error { return call(s) }

func TestTopKRandomShapes(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := Stream(t, dev), rand.New(rand.NewPCG(16, 1))
		cases, elements := 180, 12_000
		if dev.Kind() == driver.KindCUDA {
			cases, elements = 1200, 300_000
		}
		upTo := func(n int) int { return min(int(math.Pow(float64(n+1), r.Float64())), n) }
		for i := range cases {
			rows := upTo(elements)
			layout := algotest.Layout{Rows: rows, Cols: upTo(elements/rows/4 + 1), Gap: r.IntN(2) * r.IntN(9), Offset: r.IntN(2) * r.IntN(20)}
			c := topKCase{layout, upTo(rows), topKPatterns[r.IntN(len(topKPatterns))]}
			topKChecks[i%len(topKChecks)](t, s, r, c, atOnce)
		}
	})
}

// Each of these shapes takes another path, or is at the edge of one.
var topKShapes = []struct{ rows, cols, k int }{
	{1, 40, 1}, {32, 35, 32}, {1024, 5, 2}, {1025, 2, 8}, {512, 1, 512}, {8192, 1, 128}, {8193, 2, 128}, {4097, 2, 3}, {17_000, 1, 512},
	{513, 2, 513}, {2049, 2, 600}, {4100, 1, 4097}, {66_000, 1, 513}, {132_000, 1, 10},
}

func TestTopKEachPath(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r, turn := Stream(t, dev), rand.New(rand.NewPCG(16, 2)), 0
		for _, shape := range topKShapes {
			rounds := 4
			if dev.Kind() == driver.KindCUDA {
				rounds = 36 // every pattern with every size
			} else if shape.rows > 20_000 || shape.k > 1000 {
				rounds = 2
			}
			for range rounds {
				layout := algotest.Layout{Rows: shape.rows, Cols: shape.cols, Offset: turn % 5 / 3}
				topKChecks[turn%len(topKChecks)](t, s, r, topKCase{layout, shape.k, topKPatterns[turn%len(topKPatterns)]}, atOnce)
				turn++
			}
		}
	})
}

// Past 2^22 rows the tree of maxima takes a second launch.
func TestTopKTallColumns(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := Stream(t, dev), rand.New(rand.NewPCG(16, 3))
		if dev.Kind() != driver.KindCUDA {
			topKChecks[3](t, s, r, topKCase{algotest.Layout{Rows: 1<<22 + 9, Cols: 1, Offset: 3}, 20, "sparse"}, atOnce)
			return
		}
		for i, k := range []int{1, 128, 500, 70, 3000, 100_000, 10, 20_000} {
			layout := algotest.Layout{Rows: 1<<22 + r.IntN(1<<20), Cols: 2, Gap: i % 3, Offset: i % 2}
			topKChecks[i](t, s, r, topKCase{layout, k, topKPatterns[i%5]}, atOnce)
		}
	})
}

func TestTopKInGraph(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := Stream(t, dev), rand.New(rand.NewPCG(16, 4))
		twice := func(s *driver.Stream, call func(*driver.Stream) error) error {
			graph := Keep(t, Must(dev.Capture(call)))
			return cmp.Or(graph.Launch(s), graph.Launch(s))
		}
		topKChecks[0](t, s, r, topKCase{algotest.Layout{Rows: 9000, Cols: 2}, 10, "bits"}, twice)
		topKChecks[3](t, s, r, topKCase{algotest.Layout{Rows: 66_000, Cols: 1}, 600, "bits"}, twice)
	})
}

func TestTopKDoesNotWaitAndTakesLittleScratch(t *testing.T) {
	const rows, cols = 4097, 2000 // the shortest columns that have a tree, and too many for the stream's own scratch
	const outputs = 2 * 4 * cols
	s := Stream(t, drivertest.NewGPU(t, drivertest.MemoryLimit((4*rows*cols+outputs)*105/100)))
	src := Must(views.NewMatrix(Alloc[float32](t, s, rows*cols), rows, cols))
	values, index := Must(views.NewMatrix(Alloc[float32](t, s, cols), 1, cols)), Must(views.NewMatrix(Alloc[uint32](t, s, cols), 1, cols))
	Keep(t, Must(s.Device().Capture(func(s *driver.Stream) error { return algo.TopK(s, values, index, src) })))

	release := Hold(t, s)
	require.NoError(t, algo.TopK(s, values.Col(0), index.Col(0), src.Col(0)))
	release()
	require.NoError(t, s.Sync())
}

func TestTopKPast32Bits(t *testing.T) {
	const n = 1<<32 + 5000
	s := Stream(t, drivertest.RealGPU(t))
	src := Alloc[uint8](t, s, n).Slice()
	require.NoError(t, ops.Fill(s, src, 1))
	want := []int64{n - 1, 77, 1<<32 + 3}
	for i, value := range []uint8{9, 5, 5} {
		require.NoError(t, src.Range(int(want[i]), int(want[i])+1).CopyFrom(s, []uint8{value}))
	}
	for _, k := range []int{5, 1000} {
		values, index := Alloc[uint8](t, s, k).Slice(), Alloc[int64](t, s, k).Slice()
		require.NoError(t, algo.TopK(s, values, index, src))
		assert.Equal(t, append(want, 0, 1), Must(index.Download(s))[:5])
		assert.Equal(t, []uint8{9, 5, 5, 1, 1}, Must(values.Download(s))[:5])
		Refused(t, algo.TopK(s, values, Alloc[uint32](t, s, k).Slice(), src), devmem.ErrRange, "4294972296 rows", "use int64")
	}

	const rows, cols = 1000, n / 1000
	values, index := Must(views.NewMatrix(Alloc[uint8](t, s, cols), 1, cols)), Alloc[uint32](t, s, cols).Slice()
	require.NoError(t, algo.TopK(s, values, Must(views.NewMatrix(index, 1, cols)), Must(views.NewMatrix(src.Range(0, rows*cols), rows, cols))))
	assert.EqualValues(t, want[2]%rows, Must(index.At(s, int(want[2]/rows))))
}

func TestTopKRefusals(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		place := func(rows, cols int) algotest.Placed[uint32] {
			return algotest.Place[uint32](t, s, algotest.Layout{Rows: rows, Cols: cols}, nil)
		}
		values, index, src := place(4, 3), place(4, 3), place(9, 3)
		v, i, x := values.Matrix, index.Matrix, src.Matrix
		freed := Alloc[uint32](t, s, 9)
		require.NoError(t, freed.Free())
		for _, c := range []struct {
			values, index, src views.View[uint32]
			kind               error
			text               string
		}{
			{v, i, x.Chunk(0, 3), algo.ErrShape, "k is 4, the height of values, but src has only 3 rows"},
			{v, i, x.Chunk(0, 0), algo.ErrShape, "src has only 0 rows"},
			{v, i, x.Col(0), algo.ErrShape, "values is 4x3, but needs a column for each of the 9x1 src"},
			{v, i.Chunk(0, 3), x, algo.ErrShape, "index is 3x3, but values is 4x3"},
			{v, i.Col(0), x, algo.ErrShape, "index is 4x1, but values is 4x3"},
			{x.Chunk(5, 4), i, x, algo.ErrOverlap, "the 4x3 values overlaps the 9x3 src"},
			{v, x.Chunk(0, 4), x, algo.ErrOverlap, "the 4x3 index overlaps the 9x3 src"},
			{v, i, v, algo.ErrOverlap, "the 4x3 values overlaps the 4x3 src"},
			{v.Chunk(0, 2), v.Chunk(1, 2), x, algo.ErrOverlap, "the 2x3 values overlaps the 2x3 index"},
			{v, i.ReadOnly(), x, devmem.ErrReadOnly, "index"},
			{v.Col(0), i.Col(0), freed.Slice(), devmem.ErrFreed, "src"},
			{v, i, x.Chunk(8, 2), devmem.ErrRange, "src"},
		} {
			Refused(t, algo.TopK(s, c.values, c.index, c.src), c.kind, "algo.TopK", c.text)
		}
		require.NoError(t, algo.TopK(s, v.Chunk(0, 0), i.Chunk(0, 0), x), "k is 0")
		require.NoError(t, algo.TopK(s, place(4, 0).Matrix, place(4, 0).Matrix, place(9, 0).Matrix), "no columns")
		for _, m := range []algotest.Placed[uint32]{values, index, src} {
			m.RequireUnwritten(t, s)
		}
		require.NoError(t, algo.TopK(s, x.Chunk(0, 2), x.Chunk(2, 2), x.Chunk(4, 5)), "chunks that interleave")
		require.NoError(t, s.Sync())
	})
}
