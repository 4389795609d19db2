package convert

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

const (
	vectorBytes = 16
	maxItems    = 16 // of a thread
)

// A plan lays tiles over the elements, which are numbered down each column in turn. A piece is the elements that make
// a vector of the wider type. A thread moves whole pieces if they are aligned, and otherwise single elements.
type plan struct {
	skip               uint32 // the first tile starts this far before the first element, which aligns the others
	lastTile, lastSize uint32
	rows               int                  // 0 if there are no gaps
	dstGap, srcGap     uint32               // between columns; a tile with its gaps is shorter than 2^32
	byRows             intmath.SmallDivisor // of min(rows, a tile)
	aligned            bool
	to, from           Kind
}

// tile converts one tile for each block.
//
//purecuda:kernel block=256 unchecked oneentry
//purecuda:types=uint8:uint8,uint8:uint16,uint8:uint32,uint8:uint64,uint16:uint8,uint16:uint16,uint16:uint32,uint16:uint64,uint32:uint8,uint32:uint16,uint32:uint32,uint32:uint64,uint64:uint8,uint64:uint16,uint64:uint32,uint64:uint64
func tile[D, S word](t gpu.Thread, dst *D, src *S, p plan) {
	const threads = tuning.ConvertBlock
	wider := int(max(unsafe.Sizeof(*dst), unsafe.Sizeof(*src)))
	items, piece := tuning.ConvertItems(wider), vectorBytes/wider
	length, block, thread := threads*items, uint32(t.BlockIndex().X), uint32(t.ThreadIndex().X)
	first, from, to := int(block)*length, uint32(0), uint32(length)
	if block == 0 {
		from = p.skip
	}
	if block == p.lastTile {
		to = p.lastSize
	}
	dst, src = intrinsic.Advance(dst, first-int(p.skip)), intrinsic.Advance(src, first-int(p.skip))

	// Element i of the tile has (row+i)/min(rows, length) gaps before it, besides those before the tile.
	row := uint32(0)
	if p.rows > 0 {
		col := first / p.rows
		row = uint32(max(min(p.rows, length)-((col+1)*p.rows-first), 0))
		dst, src = intrinsic.Advance(dst, col*int(p.dstGap)), intrinsic.Advance(src, col*int(p.srcGap))
	}
	offset := func(i, gap uint32) int { return int(i + p.byRows.Divide(row+i)*gap) }

	var (
		in      [maxItems]S
		out     [maxItems]D
		widened [maxItems]float32
	)
	inPieces := p.aligned && to-from == uint32(length)
	// A thread has count single elements, of which the first may be before the start.
	count, skipsFirst := (to+threads-1-thread)/threads, thread < from
	has := func(i int) bool { return uint32(i) < count && (i > 0 || !skipsFirst) }
	if inPieces {
		for i := 0; i < items; i += piece {
			loadPiece(&in[i], intrinsic.Advance(src, offset(thread*uint32(piece)+uint32(i*threads), p.srcGap)), piece)
		}
	} else {
		for i := range items {
			if x := intrinsic.Advance(src, offset(thread+uint32(i*threads), p.srcGap)); has(i) {
				in[i] = *x
			}
		}
	}
	convertAll(out[:items], in[:items], widened[:items], p.to, p.from)
	if inPieces {
		for i := 0; i < items; i += piece {
			storePiece(intrinsic.Advance(dst, offset(thread*uint32(piece)+uint32(i*threads), p.dstGap)), &out[i], piece)
		}
		return
	}
	for i := range items {
		if x := intrinsic.Advance(dst, offset(thread+uint32(i*threads), p.dstGap)); has(i) {
			*x = out[i]
		}
	}
}

// loadPiece and storePiece copy n elements with one access of global memory.

func loadPiece[W word](dst, src *W, n int) {
	switch n * int(unsafe.Sizeof(*src)) {
	case 2:
		load[uint16](dst, src)
	case 4:
		load[uint32](dst, src)
	case 8:
		load[[2]uint32](dst, src)
	default:
		load[intrinsic.Vector](dst, src)
	}
}

func storePiece[W word](dst, src *W, n int) {
	switch n * int(unsafe.Sizeof(*src)) {
	case 2:
		store[uint16](dst, src)
	case 4:
		store[uint32](dst, src)
	case 8:
		store[[2]uint32](dst, src)
	default:
		store[intrinsic.Vector](dst, src)
	}
}

func load[P any, W word](dst, src *W) {
	*intrinsic.Cast[P](dst) = intrinsic.Load(intrinsic.Cast[P](src))
}

func store[P any, W word](dst, src *W) {
	intrinsic.Store(intrinsic.Cast[P](dst), *intrinsic.Cast[P](src))
}
