package scan

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/lookback"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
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
	aligned     bool // to vectors: the first element and, if there is a gap, both ends of each column
}

func gapOf[T any](m gpu.Matrix[T]) int {
	if m.Cols() == 1 {
		return 0
	}
	return m.Stride() - m.Rows()
}

func matrixAt[T any](m gpu.Matrix[T], k *tile, tileLen, period uint32) matrix[T] {
	base, gap := m.Ptr(0, 0), gapOf(m)
	edges := uint32(uintptr(unsafe.Pointer(base)))
	if gap > 0 {
		edges |= uint32(m.Rows()|gap) * sizeOf[T]()
	}
	return matrix[T]{intrinsic.Advance(base, int(k.Index)*int(tileLen)+k.col*gap), gap, k.row, period, edges%vectorBytes == 0}
}

func (m *matrix[T]) at(i uint32) *T {
	return intrinsic.Advance(m.first, int(i)+int((m.row+i)/m.period)*m.gap)
}

// load has a warp copy n elements, from element start of the tile on, to slab. It fills up the last group with zeros.
func (m *matrix[T]) load(t gpu.Thread, slab *T, start, n uint32) { m.move(t, slab, start, n, true) }

// store is the reverse of load.
func (m *matrix[T]) store(t gpu.Thread, slab *T, start, n uint32) { m.move(t, slab, start, n, false) }

func (m *matrix[T]) move(t gpu.Thread, slab *T, start, n uint32, load bool) {
	bytes := n * sizeOf[T]()
	if m.aligned && bytes%vectorBytes == 0 {
		if m.gap == 0 {
			from := intrinsic.Advance(intrinsic.Cast[intrinsic.Vector](intrinsic.Advance(m.first, int(start))), t.Lane())
			movePieces(t, slab, bytes, load, tuning.ScanLoads, func() (at *intrinsic.Vector) {
				at, from = from, intrinsic.Advance(from, warp.Size)
				return at
			})
		} else {
			moveStrided[intrinsic.Vector](t, m, slab, start, bytes, load)
		}
		return
	}
	if load && groupLen(sizeOf[T]()) > 1 {
		if t.Lane() == 0 && bytes%vectorBytes != 0 {
			intrinsic.Store(intrinsic.Advance(intrinsic.Cast[intrinsic.Vector](slab), int(bytes/vectorBytes)), intrinsic.Vector{})
		}
		t.SyncWarp()
	}
	switch unsafe.Alignof(*slab) {
	case 1:
		moveStrided[uint8](t, m, slab, start, bytes, load)
	case 2:
		moveStrided[uint16](t, m, slab, start, bytes, load)
	case 4:
		moveStrided[uint32](t, m, slab, start, bytes, load)
	default:
		moveStrided[uint64](t, m, slab, start, bytes, load)
	}
}

// moveStrided is move in pieces of type P, none of which spans two columns. It counts in bytes.
func moveStrided[P, T any](t gpu.Thread, m *matrix[T], slab *T, start, bytes uint32, load bool) {
	size, step := sizeOf[T](), warp.Size*sizeOf[P]()
	height, gap := m.period*size, m.gap*int(size)
	offset := start*size + uint32(t.Lane())*sizeOf[P]()
	row := m.row*size + offset
	from := intrinsic.Advance(intrinsic.Cast[byte](m.first), int(offset)+int(row/height)*gap)
	row %= height
	rowStep, addressStep := step%height, int(step)+int(step/height)*gap
	movePieces(t, slab, bytes, load, tuning.ScanStridedLoads, func() *P {
		at := from
		from = intrinsic.Advance(from, addressStep)
		if row += rowStep; row >= height {
			row, from = row-height, intrinsic.Advance(from, gap)
		}
		return intrinsic.Cast[P](at)
	})
}

// movePieces moves every 32nd piece of a slab, with that many loads in flight. next returns their places in global memory.
func movePieces[P, T any](t gpu.Thread, slab *T, bytes uint32, load bool, loads int32, next func() *P) {
	staged := intrinsic.Advance(intrinsic.Cast[P](slab), t.Lane())
	left := int32(bytes/sizeOf[P]()) - int32(t.Lane())
	for ; !load && left > 0; left, staged = left-warp.Size, intrinsic.Advance(staged, warp.Size) {
		intrinsic.KeepRolled()
		intrinsic.Store(next(), intrinsic.Load(staged))
	}
	for ; load && left+int32(t.Lane()) > 0; left, staged = left-loads*warp.Size, intrinsic.Advance(staged, int(loads)*warp.Size) {
		intrinsic.KeepRolled()
		var pieces [tuning.ScanLoads]P
		for i := range loads {
			if at := next(); i*warp.Size < left {
				pieces[i] = intrinsic.Load(at)
			}
		}
		t.SyncWarp() // or the driver saves registers, by waiting for one load before it starts the next
		for i := range loads {
			if i*warp.Size < left {
				intrinsic.Store(intrinsic.Advance(staged, int(i)*warp.Size), pieces[i])
			}
		}
	}
}

// prefetch asks the cache for a later tile of a dense src, which keeps memory busy while blocks wait for each other.
// It need not wait to learn the block's tile, since blocks mostly start in the order of their indices.
func prefetch[T any](t gpu.Thread, src gpu.Matrix[T], p *params, tileLen uint32) {
	start := (t.BlockIndex().X + int(p.Ahead) - 1) * int(tileLen)
	if p.Ahead == 0 || gapOf(src) > 0 || start >= src.Len() {
		return
	}
	first, bytes := intrinsic.Cast[byte](intrinsic.Advance(src.Ptr(0, 0), start)), uint32(min(src.Len()-start, int(tileLen)))*sizeOf[T]()
	for at := uint32(t.ThreadIndex().X) * p.Line; at < bytes; at += uint32(t.BlockDim().X) * p.Line {
		intrinsic.KeepRolled()
		intrinsic.Prefetch(intrinsic.Advance(first, int(at)))
	}
}
