package scan

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/lookback"
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// params is what the host has planned. Users commit kernels that take it: see [operator.Revision].
type params struct {
	Tiles, Tag uint32
	Run        uint32 // elements for each thread; whole groups
	Period     uint32 // the height of a column, or maxPeriod if that is less
	Starts     uint32 // has a bit at each multiple of Period
	GroupStep  uint32 // the length of a group, modulo Period
	Exclusive  bool
}

// maxStagedSize is the size of the largest element that passes through shared memory. Threads read larger ones where they are.
const maxStagedSize = 256

const vectorBytes = 16

// groupLen returns how many elements of that size a thread takes from shared memory at once.
func groupLen(size uint32) uint32 {
	if size == 1 || size == 2 || size == 4 || size == 8 {
		return vectorBytes / size
	}
	return 1
}

func sizeOf[T any]() uint32 {
	var v T
	return uint32(unsafe.Sizeof(v))
}

type shared[A any] struct {
	totals lookback.Totals[A]
	tile   tile
}

// scanTiles scans the columns of src into dst, with a block for each tile. buffer has room for a tile of staged elements.
//
//purecuda:kernel operators shared=sh,buffer unchecked oneentry
func scanTiles[T, A any, O operator.Of[T, A]](t gpu.Thread, sh *shared[A], buffer []intrinsic.Vector, op O, dst, src gpu.Matrix[T], words *uint64, p params) {
	if sizeOf[T]() == 0 {
		return
	}
	thread, lane, tileLen := uint32(t.ThreadIndex().X), uint32(t.Lane()), uint32(t.BlockDim().X)*p.Run
	intrinsic.Assume(p.Period > 0)
	intrinsic.Assume(p.Period <= maxPeriod)
	state := lookback.State{Words: words, Tiles: p.Tiles, Tag: p.Tag}
	prefetchDense(t, src, tileLen)
	if thread == 0 {
		sh.tile = locate(state.NextTile(), tileLen, src, p.Period)
	}
	t.Sync()
	k := sh.tile
	in, out := matrixAt(src, &k, tileLen, p.Period), matrixAt(dst, &k, tileLen, p.Period)

	// A warp moves its own slab of the tile, so the block needs no barrier for that.
	first, staged := thread*p.Run, sizeOf[T]() <= maxStagedSize
	slabStart := first - lane*p.Run
	slabLen := min(k.len-min(slabStart, k.len), warp.Size*p.Run)
	slab := slabAt[T](unsafe.SliceData(buffer), thread/warp.Size, p.Run)
	if staged {
		in.prefetchStrided(t, k.len)
		in.load(t, slab, slabStart, slabLen)
		t.SyncWarp()
	}

	r := run[T]{len: min(k.len-min(first, k.len), p.Run), first: first, staged: intrinsic.Advance(slab, int(lane*p.Run))}
	if r.len > 0 {
		r.row = k.row + first
	}
	if r.row >= p.Period {
		r.row %= p.Period
	}
	broken := r.row+p.Run > p.Period || r.len < p.Run
	r.unbroken = groupLen(sizeOf[T]()) > 1 && !t.Any(broken)
	var total A
	r.visit(&p, &in, nil, 1, func(group *T, starts uint32) {
		for i := range int(groupLen(sizeOf[T]())) {
			total = extend(op, total, op.Lift(*intrinsic.Advance(group, i)), starts&(1<<i) != 0)
		}
	})

	cuts := t.Ballot(r.row == 0 || broken)
	total = lookback.ScanWarp(t, op, total, lookback.Reach(cuts, lane))
	before := operator.ShuffleUp(t, op.MayPanic(), total, 1)
	if !lookback.Exchange(t, op, &sh.totals, state, k.Tile, total, cuts != 0) {
		return
	}
	if r.row > lane*p.Run {
		none := lane == 0
		sh.totals.Before(t, k.Tile, r.row > first, func(earlier A) {
			if !none {
				earlier = op.Combine(earlier, before)
			}
			before, none = earlier, false
		})
	}

	r.visit(&p, &in, &out, 0, func(group *T, starts uint32) {
		previous := before
		for i := range int(groupLen(sizeOf[T]())) {
			x := intrinsic.Advance(group, i)
			before = extend(op, before, op.Lift(*x), starts&(1<<i) != 0)
			*x = op.Lower(before)
		}
		if op.HasIdentity() && p.Exclusive {
			shiftGroup(group, op.Lower(previous), op.Empty(), starts)
		}
	})
	if staged {
		t.SyncWarp()
		out.store(t, slab, slabStart, slabLen)
	}
}

// extend adds x to a running total, unless x starts a column.
func extend[A any, O lookback.Combiner[A]](op O, total, x A, starts bool) A {
	if starts {
		return x
	}
	return op.Combine(total, x)
}

// shiftGroup makes an inclusive scan exclusive.
func shiftGroup[T any](group *T, previous, empty T, starts uint32) {
	for i := range int(groupLen(sizeOf[T]())) {
		if starts&(1<<i) != 0 {
			previous = empty
		}
		x := intrinsic.Advance(group, i)
		*x, previous = previous, *x
	}
}

// A run is the adjacent elements that one thread scans.
type run[T any] struct {
	first, len uint32 // within the tile
	row        uint32 // of the first, as tile.row counts
	staged     *T
	unbroken   bool // the warp's runs are whole, and none has the start of a column after its first element
}

// visit calls f for each group in turn, and writes it back if out is not nil. starts has a bit for each of the first elements
// that is to count as the start of a column. So do the zeros that fill up the last group, which thus never meet the operator.
func (r *run[T]) visit(p *params, in, out *matrix[T], starts uint32, f func(group *T, starts uint32)) {
	group, toNext := groupLen(sizeOf[T]()), p.Period-r.row
	if r.row == 0 {
		toNext, starts = 0, starts|1
	}
	inVector := func(i, starts uint32) {
		at := intrinsic.Cast[intrinsic.Vector](intrinsic.Advance(r.staged, int(i)))
		v := intrinsic.Load(at)
		if f(intrinsic.Cast[T](&v), starts); out != nil {
			intrinsic.Store(at, v)
		}
	}
	if group > 1 && r.unbroken {
		for i := uint32(0); i < p.Run; i, starts = i+group, 0 {
			intrinsic.KeepRolled()
			inVector(i, starts&1)
		}
		return
	}
	for i := uint32(0); i < r.len; i += group {
		intrinsic.KeepRolled()
		starts |= p.Starts << toNext
		switch at := intrinsic.Advance(r.staged, int(i)); {
		case sizeOf[T]() > maxStagedSize:
			x := *in.at(r.first + i)
			if f(&x, starts); out != nil {
				*out.at(r.first + i) = x
			}
		case group == 1:
			x := intrinsic.Load(at)
			if f(&x, starts); out != nil {
				intrinsic.Store(at, x)
			}
		default:
			inVector(i, starts|^uint32(0)<<(r.len-i))
		}
		starts, toNext = 0, min(toNext-p.GroupStep, toNext-p.GroupStep+p.Period) // one of the two has wrapped, or is too large
	}
}
