package scan

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/lookback"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// maxPeriod is the height to which taller columns are shortened, so that a block counts rows, and their bytes, in 32 bits.
// It takes the rows out of a column's middle, and leaves more than a tile at each end.
const maxPeriod = 1 << 20

// A tile is a block's share of the elements, counting down each column in turn.
type tile struct {
	lookback.Tile
	len uint32
	row uint32 // of the first element, in a column of params.Period rows
	col int
}

func locate[T any](index, tileLen uint32, src gpu.Matrix[T], period uint32) tile {
	start, rows := int(index)*int(tileLen), src.Rows()
	k, row := tile{Tile: lookback.Tile{Index: index}, len: uint32(min(src.Len()-start, int(tileLen)))}, start
	if start >= rows {
		intrinsic.Assume(rows > 0)
		intrinsic.Assume(tileLen > 0)
		k.col = int(uint(start) / uint(rows))
		row -= k.col * rows
		k.First = uint32(uint(start-row) / uint(tileLen))
	}
	k.row = uint32(min(row, max(maxPeriod/2, int(period)-(rows-row))))
	return k
}

// A matrix is a tile's elements in dst or src.
type matrix[T any] struct {
	first       *T
	gap         int // elements between columns
	row, period uint32
	aligned     bool // both ends of each column are, to a vector
}

func gapOf[T any](m gpu.Matrix[T]) int {
	if m.Cols() == 1 {
		return 0
	}
	return m.Stride() - m.Rows()
}

func matrixAt[T any](m gpu.Matrix[T], k *tile, tileLen, period uint32) matrix[T] {
	base, gap := m.Ptr(0, 0), gapOf(m)
	edges := uint32(uintptr(unsafe.Pointer(base))) | uint32(m.Rows()|gap)*sizeOf[T]()
	return matrix[T]{intrinsic.Advance(base, int(k.Index)*int(tileLen)+k.col*gap), gap, k.row, period, edges%vectorBytes == 0}
}

func (m *matrix[T]) at(i uint32) *T {
	return intrinsic.Advance(m.first, int(i)+int((m.row+i)/m.period)*m.gap)
}

const lineBytes = 128

// prefetchDense asks the cache for a whole tile at once, which takes no registers. It does not wait to learn
// the block's tile, since that is seldom far from the block's index.
func prefetchDense[T any](t gpu.Thread, src gpu.Matrix[T], tileLen uint32) {
	start := t.BlockIndex().X * int(tileLen)
	first, bytes := intrinsic.Cast[byte](intrinsic.Advance(src.Ptr(0, 0), start)), uint32(min(src.Len()-start, int(tileLen)))*sizeOf[T]()
	for at := uint32(t.ThreadIndex().X) * lineBytes; gapOf(src) == 0 && at < bytes; at += uint32(t.BlockDim().X) * lineBytes {
		intrinsic.KeepRolled()
		intrinsic.Prefetch(intrinsic.Advance(first, int(at)))
	}
}

// prefetchStrided does the same for a tile of n elements with gaps.
func (m *matrix[T]) prefetchStrided(t gpu.Thread, n uint32) {
	step := max(lineBytes/sizeOf[T](), 1)
	for i := uint32(t.ThreadIndex().X) * step; m.gap > 0 && i < n; i += uint32(t.BlockDim().X) * step {
		intrinsic.KeepRolled()
		intrinsic.Prefetch(m.at(i))
	}
}
