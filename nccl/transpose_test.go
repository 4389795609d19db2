package nccl_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A cell knows its place in the matrix. The zero cell fills the gaps between columns.
type cell [3]uint16

func cellAt(row, col int) cell { return cell{uint16(row), uint16(col), 1} }

// shardOf returns a rank's columns of a matrix, with gap elements after each.
func shardOf(rows int, cols []int, rank, gap int, at func(row, col int) cell) []cell {
	first := sum(cols[:rank])
	shard := make([]cell, (rows+gap)*cols[rank])
	for j := range cols[rank] {
		for i := range rows {
			shard[i+j*(rows+gap)] = at(i, first+j)
		}
	}
	return shard
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// evenCounts returns how many of n columns each rank gets.
func evenCounts(n, size int) []int {
	counts := make([]int, size)
	for i := range n {
		counts[i%size]++
	}
	return counts
}

// A transposition is one rank's side of a test.
type transposition struct {
	dst, src views.Matrix[cell]
	memory   *devmem.Buffer[cell]
	want     []cell // of memory
}

func newTransposition(r rank, dstCols, srcCols []int, gap int) transposition {
	rows, cols, me := sum(dstCols), sum(srcCols), r.Rank()
	x := transposition{want: shardOf(cols, dstCols, me, gap, func(row, col int) cell { return cellAt(col, row) })}
	x.memory = testkit.Alloc[cell](r.t, r.s, len(x.want))
	x.dst = testkit.Must(views.NewMatrixStride(x.memory, cols, dstCols[me], cols+gap))
	x.src = testkit.Must(views.NewMatrixStride(upload(r, shardOf(rows, srcCols, me, 2*gap, cellAt)), rows, srcCols[me], rows+2*gap)).ReadOnly()
	return x
}

func playTranspose(r rank) {
	size := r.Size()
	for i, shape := range [][2]int{{4 * size, 6 * size}, {37, 23}, {1, 9}, {9, 1}, {0, 4}, {4, 0}} {
		x := newTransposition(r, evenCounts(shape[0], size), evenCounts(shape[1], size), i%2)
		r.ok(nccl.Transpose(r.ctx, r.s, r.Comm, x.dst, x.src))
		holds(r, x.memory, x.want)
	}
	dstCols, srcCols := []int{11, 0, 2, 5, 1}[:size], []int{1, 17, 3, 0, 4}[:size]
	x := newTransposition(r, dstCols, srcCols, 1)
	r.ok(nccl.TransposeUneven(r.ctx, r.s, r.Comm, x.dst, x.src, dstCols, srcCols))
	holds(r, x.memory, x.want)
}

func TestTransposeOfAnyShares(t *testing.T) {
	bySize := map[int][]rank{}
	rapid.Check(t, func(rt *rapid.T) {
		size := rapid.IntRange(1, 7).Draw(rt, "size")
		if bySize[size] == nil {
			for _, c := range joinAll(t, slices.Repeat([]*driver.Device{driver.CPU()}, size)) {
				bySize[size] = append(bySize[size], newRank(t, c))
			}
		}
		counts := rapid.SliceOfN(rapid.IntRange(0, 9), size, size)
		dstCols, srcCols, gap := counts.Draw(rt, "dstCols"), counts.Draw(rt, "srcCols"), rapid.IntRange(0, 2).Draw(rt, "gap")
		sides := make([]transposition, size)
		for i, r := range bySize[size] {
			sides[i] = newTransposition(r, dstCols, srcCols, gap)
		}
		require.NoError(rt, errors.Join(together(size, func(i int) error {
			r := bySize[size][i]
			return nccl.TransposeUneven(r.ctx, r.s, r.Comm, sides[i].dst, sides[i].src, dstCols, srcCols)
		})...))
		for i, r := range bySize[size] {
			require.Equal(rt, sides[i].want, testkit.Must(sides[i].memory.Download(r.s)), "rank %d", i)
		}
	})
}

func TestTransposeSendsEachElementOnceWithAShardOfScratch(t *testing.T) {
	const cellBytes = 6
	for _, test := range []struct{ dstCols, srcCols []int }{
		{evenCounts(16, 2), evenCounts(8, 2)},
		{evenCounts(16, 8), evenCounts(24, 8)},
		{evenCounts(10, 3), evenCounts(11, 3)},
		{evenCounts(17, 16), evenCounts(31, 16)},
		{[]int{1, 9, 0, 1}, []int{1, 0, 0, 9}},
	} {
		ranks, rows, cols := emulatedRanks(t, len(test.dstCols)), sum(test.dstCols), sum(test.srcCols)
		shard := max(rows*slices.Max(test.srcCols), cols*slices.Max(test.dstCols)) * cellBytes
		together(len(ranks), func(i int) error {
			r := ranks[i]
			x, sent := newTransposition(r, test.dstCols, test.srcCols, 0), nccl.CountSentBytes(r.Comm)
			assert.NoError(t, nccl.TransposeUneven(r.ctx, r.s, r.Comm, x.dst, x.src, test.dstCols, test.srcCols))
			usage := testkit.Must(devmem.Usage(r.Device()))
			assert.LessOrEqual(t, usage.Peak-usage.InUse, shard)
			assert.Equal(t, (rows-test.dstCols[i])*test.srcCols[i]*cellBytes, *sent, "all but the rank's own block")
			return nil
		})
	}
}

func TestTransposeRefusals(t *testing.T) {
	ranks := emulatedRanks(t, 2)
	r := ranks[0]
	x := newTransposition(r, []int{2, 2}, []int{3, 3}, 0) // 4x6
	elsewhere := newTransposition(ranks[1], []int{2, 2}, []int{3, 3}, 0)
	transpose := func(dst, src views.View[cell]) error { return nccl.Transpose(r.ctx, r.s, r.Comm, dst, src) }
	uneven := func(dstCols, srcCols []int) error {
		return nccl.TransposeUneven(r.ctx, r.s, r.Comm, x.dst, x.src, dstCols, srcCols)
	}
	for _, test := range []struct {
		err, kind error
		text      string
	}{
		{transpose(x.dst.Range(0, 6, 0, 1), x.src), ops.ErrShape,
			"nccl.Transpose: dst is 6x1 and src is 4x3, want 6x2 and 4x3 for rank 0 of 2 in the transpose of a 4x6 matrix"},
		{transpose(x.dst.ReadOnly(), x.src), devmem.ErrReadOnly, "dst"},
		{transpose(x.dst, elsewhere.src), driver.ErrWrongDevice, "src: it belongs to"},
		{transpose(x.dst, nil), driver.ErrArgument, "src: the view is nil"},
		{transpose(x.dst, x.src.Chunk(3, 3)), devmem.ErrRange, "Matrix.Chunk"},
		{transpose(x.dst, testkit.Must(views.NewMatrix(x.memory, 4, 3))), ops.ErrOverlap, "share"},
		{uneven([]int{2, 2, 0}, []int{3, 3}), driver.ErrArgument, "dstCols has 3 counts for 2 ranks"},
		{uneven([]int{2, 1}, []int{3, 3}), ops.ErrShape, "dstCols is [2 1], which does not share out 4 columns"},
		{uneven([]int{2, 2}, []int{7, -1}), ops.ErrShape, "srcCols is [7 -1]"},
		{uneven([]int{2, 2}, []int{4, 2}), ops.ErrShape, "want 6x2 and 4x4"},
		{nccl.Group(r.ctx, func(ctx context.Context) error { return nccl.Transpose(ctx, r.s, r.Comm, x.dst, x.src) }),
			driver.ErrUnsupported, "cannot be part of a Group"},
	} {
		testkit.Refused(t, test.err, test.kind, test.text)
	}
	holds(r, x.memory, make([]cell, 12))
}

func TestTransposeWithoutScratchWritesNothing(t *testing.T) {
	r := emulatedRanks(t, 2)[0]
	x := newTransposition(r, []int{2, 2}, []int{3, 3}, 0)
	r.ok(devmem.SetLimit(r.Device(), testkit.Must(devmem.Usage(r.Device())).InUse))
	require.ErrorIs(t, nccl.Transpose(r.ctx, r.s, r.Comm, x.dst, x.src), driver.ErrOutOfMemory)
	holds(r, x.memory, make([]cell, 12))
}

// Three ranks take two rounds, so there are steps on both sides of each exchange.
func TestTransposeHoldsWhatItUses(t *testing.T) {
	play(t, joinAll(t, drivertest.NewGPUs(t, 3)), func(r rank) {
		cols := []int{2, 2, 2}
		x, memory := newTransposition(r, cols, cols, 0), upload(r, shardOf(6, cols, r.Rank(), 0, cellAt))
		r.ok(r.s.Sync())
		s, closed := testkit.Stream(r.t, r.Device()), make(chan error)
		nccl.AfterSubmit(r.Comm, sync.OnceFunc(func() {
			r.ok(errors.Join(memory.Free(), s.Close()))
			go func() { closed <- r.Close() }()
		}))
		r.ok(nccl.Transpose(r.ctx, s, r.Comm, x.dst, testkit.Must(views.NewMatrix(memory, 6, 2))))
		r.ok(<-closed)
		assert.Equal(r.t, x.want, testkit.Must(x.memory.Download(r.s)))
	})
}

func TestTransposeThatStopsBetweenRoundsAborts(t *testing.T) {
	ranks := emulatedRanks(t, 3)
	ctx, cancel := context.WithCancel(ranks[0].ctx)
	ranks[0].ctx = ctx
	nccl.AfterSubmit(ranks[0].Comm, cancel)
	for _, err := range together(3, func(i int) error { return transpose(6, 6)(ranks[i]) }) {
		testkit.Refused(t, err, nccl.ErrAborted, "context canceled")
	}
}

func TestTransposeBetweenRowChunksOfOneMatrix(t *testing.T) {
	play(t, joinAll(t, drivertest.NewGPUs(t, 2)), func(r rank) {
		cols := []int{2, 2}
		both := upload(r, shardOf(4, cols, r.Rank(), 4, cellAt))
		m := testkit.Must(views.NewMatrix(both, 8, 2))
		r.ok(nccl.Transpose(r.ctx, r.s, r.Comm, m.Chunk(4, 4), m.Chunk(0, 4)))
		holds(r, both, shardOf(8, cols, r.Rank(), 0, func(row, col int) cell {
			if row < 4 {
				return cellAt(row, col)
			}
			return cellAt(col, row-4)
		}))
	})
}

func TestShard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, size := rapid.IntRange(0, 300).Draw(t, "n"), rapid.IntRange(1, 20).Draw(t, "size")
		counts := evenCounts(n, size)
		for rank := range size {
			start, end := nccl.Shard(n, rank, size)
			require.Equal(t, [2]int{sum(counts[:rank]), sum(counts[:rank+1])}, [2]int{start, end})
		}
	})
	for _, bad := range [][3]int{{-1, 0, 1}, {5, -1, 2}, {5, 2, 2}, {5, 0, 0}} {
		start, end := nccl.Shard(bad[0], bad[1], bad[2])
		assert.Equal(t, [2]int{}, [2]int{start, end}, "%v", bad)
	}
}
