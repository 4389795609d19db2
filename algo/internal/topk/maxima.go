package topk

import (
	"math"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// Level 0 of the tree is the column. Each position of the next level has the largest key of a group of positions.
// The other levels of a column follow each other in scratch memory, and each is padded to whole groups.
const (
	logGroup  = 5
	groupSize = 1 << logGroup
	tileSize  = groupSize * groupSize // what a warp reads
)

// levelLength returns the number of positions in a level, if level 0 has n.
func levelLength(n, level int) int { return (n-1)>>(logGroup*level) + 1 }

// levelSpace is levelLength with the padding.
func levelSpace(n, level int) int { return levelLength(n, level+1) * groupSize }

// maximaArgs describes the level that is read.
type maximaArgs struct {
	rows, stride int
	tiles, warps int // of a column, and of all
	treeStride   int
	order        keys.Order
}

// findMaxima writes the two levels above src, which start at levels. A warp reads a tile.
//
//purecuda:kernel block=256 unchecked oneentry types=uint8:uint32,uint16:uint32,uint32:uint32,uint64:uint64
func findMaxima[W keys.Word, K register](t gpu.Thread, levels, src *W, a maximaArgs) {
	task := t.BlockIndex().X*(tuning.TopKMaximaBlock/warp.Size) + t.Warp()
	if task >= a.warps {
		return
	}
	intrinsic.Assume(a.tiles > 0)
	col, tile := task/a.tiles, task%a.tiles
	elements := loadTile(t, columnAt(intrinsic.Advance(src, col*a.stride), a.rows, a.order), tile*tileSize)

	// A lane has as many vectors as a group has.
	perVector := vectorBytes / sizeOf[W]()
	vectors := groupSize / perVector
	largest := largestOfVectors[K](&elements, a.order)
	// The lanes that share groups halve them between each other, until each is left with one whole group.
	lane := t.Lane()
	for half := vectors / 2; half > 0; half /= 2 {
		for i := range groupSize / 4 {
			if i < half {
				kept, given := largest[i], largest[i+half]
				if lane&half != 0 {
					kept, given = given, kept
				}
				largest[i] = max(kept, warp.ShuffleXor(t, given, half))
			}
		}
	}
	key, level := largest[0], intrinsic.Advance(levels, col*a.treeStride)
	*intrinsic.Advance(level, tile*groupSize+lane%vectors*perVector+lane/vectors) = W(key)
	for step := range 5 {
		key = max(key, warp.ShuffleXor(t, key, 1<<step))
	}
	if lane == 0 {
		*intrinsic.Advance(level, a.tiles*groupSize+tile) = W(key)
	}
}

// largestOfVectors returns the largest key of each vector. Floats that fit a float32 are compared as such,
// which takes far fewer instructions than making a key of each.
func largestOfVectors[K register, W keys.Word](elements *[groupSize]W, o keys.Order) (largest [groupSize]K) {
	perVector := vectorBytes / sizeOf[W]()
	asFloats := func(widen func(W) float32, narrow func(float32) W) {
		for first := 0; first < groupSize; first += perVector {
			x := widen(elements[first])
			for i := 1; i < perVector; i++ {
				x = intrinsic.MaxNumber(x, widen(elements[first+i]))
			}
			largest[first/perVector] = K(keys.Float(narrow(x), keys.Order{Infinity: o.Infinity}))
		}
	}
	const float16Infinity = 0x7c00
	switch padding := 32 - 8*min(sizeOf[W](), 4); {
	case !isFloat[W](o):
		for i, bits := range elements {
			largest[i/perVector] = max(largest[i/perVector], K(keys.Integer(bits, o)))
		}
	case sizeOf[W]() == 8:
		for i, bits := range elements {
			largest[i/perVector] = max(largest[i/perVector], K(keys.Float(bits, keys.Order{Infinity: o.Infinity})))
		}
	case sizeOf[W]() == 2 && o.Infinity == float16Infinity:
		asFloats(func(bits W) float32 { return intrinsic.Float16ToFloat32(uint16(bits)) },
			func(x float32) W { return W(intrinsic.Float32ToFloat16(x)) })
	default: // a bfloat16 is the upper half of a float32
		asFloats(func(bits W) float32 { return math.Float32frombits(uint32(bits) << padding) },
			func(x float32) W { return W(math.Float32bits(x) >> padding) })
	}
	return largest
}

// loadTile returns every 32nd vector of the tile at the position first, starting with the lane's own.
func loadTile[W keys.Word](t gpu.Thread, c column[W], first int) (elements [groupSize]W) {
	perVector := vectorBytes / sizeOf[W]()
	own := t.Lane() * perVector
	start := intrinsic.Advance(c.start, first+own)
	from, to := c.clip(first, tileSize)
	if from == 0 && to == tileSize {
		for i := 0; i < groupSize; i += perVector {
			*intrinsic.Cast[intrinsic.Vector](&elements[i]) = intrinsic.LoadReadOnly(intrinsic.Cast[intrinsic.Vector](intrinsic.Advance(start, i*warp.Size)))
		}
		return elements
	}
	for i := range elements {
		offset := i/perVector*perVector*warp.Size + i%perVector
		if elements[i] = c.padding(); uint32(own)-from+uint32(offset) < to-from {
			elements[i] = intrinsic.LoadReadOnly(intrinsic.Advance(start, offset))
		}
	}
	return elements
}
