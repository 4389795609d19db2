package reduce

import (
	"math"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A found is a key, in a register of type K, and the first row that has it.
type found[K uint32 | uint64] struct {
	index int
	key   K
}

const foundSize = 16

type argArgs struct {
	order keys.Order
	wide  bool // an index is stored as an int64, and not as a uint32
}

// The two ways to read a word.
type (
	integer [0]byte
	float   [1]byte
)

// largest is the reducer of ArgMax, and with a descending order of ArgMin. N is integer or float.
type largest[W keys.Word, K uint32 | uint64, N any] argArgs

func (r largest[W, K, N]) key(x W) K {
	if unsafe.Sizeof(*new(N)) == unsafe.Sizeof(float{}) {
		return K(keys.Float(x, r.order))
	}
	return K(keys.Integer(x, r.order))
}

func (r largest[W, K, N]) lift(x W, index int) found[K] { return found[K]{index, r.key(x)} }

func (r largest[W, K, N]) next(a found[K], x W, index int) found[K] {
	if key := r.key(x); key > a.key {
		return found[K]{index, key}
	}
	return a
}

func (r largest[W, K, N]) liftVector(v intrinsic.Vector, index int) found[K] {
	n := perChunk(sizeOf[W]())
	if unsafe.Sizeof(W(0)) < 4 { // a key leaves room for its position, counted from the end so that the first wins
		var best K
		for i := range n {
			best = max(best, r.key(element[W](v, i))<<8|K(n-1-i))
		}
		return found[K]{index + n - 1 - int(uint8(best)), best >> 8}
	}
	best, position := r.key(element[W](v, 0)), uint32(0)
	for i := 1; i < n; i++ {
		if key := r.key(element[W](v, i)); key > best {
			best, position = key, uint32(i)
		}
	}
	return found[K]{index + int(position), best}
}

func (largest[W, K, N]) Combine(a, b found[K]) found[K] {
	if b.key > a.key || b.key == a.key && b.index < a.index {
		return b
	}
	return a
}

func (r largest[W, K, N]) store(dst *byte, i int, a found[K]) {
	if r.wide {
		*intrinsic.Advance(intrinsic.Cast[int64](dst), i) = int64(a.index)
	} else {
		*intrinsic.Advance(intrinsic.Cast[uint32](dst), i) = uint32(a.index)
	}
}

func (largest[W, K, N]) Identity() found[K] { return found[K]{index: math.MaxInt} }
func (largest[W, K, N]) HasIdentity() bool  { return true }
func (largest[W, K, N]) Commutative() bool  { return true }
func (largest[W, K, N]) MayPanic() bool     { return false }

//purecuda:kernel name=launchArgColumns block=256 minblocks=6 shared=sh unchecked oneentry
//purecuda:types=uint8:uint32:integer,uint16:uint32:integer,uint32:uint32:integer,uint64:uint64:integer,uint16:uint32:float,uint32:uint32:float,uint64:uint64:float
func argColumns[W keys.Word, K uint32 | uint64, N any](t gpu.Thread, sh *columnsShared[found[K]], arg argArgs, dst *byte, src gpu.Matrix[W], args columnsArgs, counters *uint32, partials *found[K]) {
	foldColumns(t, sh, largest[W, K, N](arg), dst, src, args, counters, partials)
}

//purecuda:kernel name=launchArgTile block=256 shared=sh unchecked oneentry
//purecuda:types=uint8:uint32:integer,uint16:uint32:integer,uint32:uint32:integer,uint64:uint64:integer,uint16:uint32:float,uint32:uint32:float,uint64:uint64:float
func argTile[W keys.Word, K uint32 | uint64, N any](t gpu.Thread, sh *tile, arg argArgs, dst *byte, src gpu.Matrix[W], args tileArgs) {
	foldTile[W, found[K]](t, sh, largest[W, K, N](arg), dst, src, args)
}
