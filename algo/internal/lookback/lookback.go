// Package lookback gives each warp of a launch the combined totals of all warps before it, in one pass over the input.
//
// A block works on one tile. The tiles' totals form a tree in global memory, with 32 children to a node. A tile publishes
// its own total at level 0, and the last tile of a group also publishes the group's, one level up. What comes before
// a tile is then at most 31 entries of each level, which one warp reads at once. With 4 children to a node,
// tile 27 reads the marked entries:
//
//	level 2  [################## 0 to 15 ##################]
//	level 1  [ 0 to 3  ] [ 4 to 7  ] [ 8 to 11 ] [12 to 15 ] [#16 to 19#] [#20 to 23#]
//	level 0   0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15  16 17 18 19  20 21 22 23 #24 #25 #26 27
//
// No entry depends on another of its level, so waits do not add up along the input. And the grouping is the same
// on every run, so floats repeat exactly.
//
// The input may be cut into columns. A total then covers only what follows the last start of a column.
package lookback

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

const (
	// MaxWarps is the size of the largest block.
	MaxWarps = 16

	levels    = 7 // enough for any grid
	levelBits = 5
	lastLane  = warp.Size - 1
)

// A Combiner is the part of an [operator.Of] that totals need.
type Combiner[A any] interface {
	Combine(a, b A) A
	MayPanic() bool
}

// A Tile is a block's place in its launch.
type Tile struct {
	Index uint32
	First uint32 // the tile in which the column of this one's first element starts
}

// reaches reports whether the tiles from First to this one lie under more than one entry of a level.
func (k Tile) reaches(level uint32) bool {
	return k.First>>(level*levelBits) < k.Index>>(level*levelBits)
}

// child returns the place in its group of the entry that covers this tile.
func (k Tile) child(level uint32) uint32 { return k.Index >> (level * levelBits) & lastLane }

// Totals is a block's shared memory.
type Totals[A any] struct {
	warps  [MaxWarps]A // first each warp's own, and then with those before it
	levels [levels]A
	cut    [MaxWarps]bool
}

// Exchange publishes the tile's total, and waits for those before it. All threads of the block call it. The last lane
// of each warp gives the warp's total, and cut if that is not to be combined with the one before.
// It returns false if a thread has panicked.
func Exchange[A any, O Combiner[A]](t gpu.Thread, op O, totals *Totals[A], state State, k Tile, total A, cut bool) bool {
	lane, w, warps := uint32(t.Lane()), uint32(t.ThreadIndex().X)/warp.Size, uint32(t.BlockDim().X)/warp.Size
	if lane == lastLane {
		totals.warps[w], totals.cut[w] = total, cut
	}
	if !syncAll(t, op.MayPanic()) {
		return false
	}
	completes := w == 0 && k.Index+1 < state.Tiles
	if w == 0 {
		// The warps' totals go to the last lanes, so that the very last gets the tile's.
		of := lane + warps - warp.Size
		if cut = false; of < warps {
			total, cut = totals.warps[of], totals.cut[of]
		}
		cuts := t.Ballot(cut)
		total = ScanWarp(t, op, total, Reach(cuts|(1<<(warp.Size+1-warps)-1), lane))
		if of < warps {
			totals.warps[of] = total
		}
		if cut = cuts != 0; completes && lane == lastLane {
			publish(state, 0, k.Index, total)
		}
	}

	// The levels are shared among the warps. But a tile that ends a group stays with warp 0, level after level.
	for level, own := w, w; level < levels; level++ {
		intrinsic.KeepRolled()
		child := k.child(level)
		completes = completes && child == lastLane
		reads := level == own && child > 0 && k.reaches(level)
		if level == own {
			own += warps
		}
		if !completes && !k.reaches(level) {
			break
		}
		if !completes && !reads {
			continue
		}
		group := k.Index>>(level*levelBits) - child
		low, reach := max(k.First>>(level*levelBits), group)-group, uint32(0)
		if wordsOf[A]() > 1 && level > 0 && low+1 < child {
			awaitLast[A](t, op.MayPanic(), state, level, group+child-1)
		}
		if low <= lane && lane < child {
			total, reach = await[A](t, op.MayPanic(), state, level, group+lane), lane-low
		} else if lane == lastLane && completes && !cut {
			reach = lane - low
		}
		if state.Ordered {
			t.SyncWarp()
		}
		total = ScanWarp(t, op, total, reach)
		if reads && lane+1 == child {
			totals.levels[level] = total
		}
		if completes && lane == lastLane {
			publish(state, level+1, group>>levelBits, total)
		}
	}
	return syncAll(t, op.MayPanic())
}

// Before yields, after [Exchange], the totals that make up what precedes the caller's warp, the nearest first.
// Those of other tiles are left out unless all is set.
func (totals *Totals[A]) Before(t gpu.Thread, k Tile, all bool, yield func(A)) {
	if w := uint32(t.ThreadIndex().X) / warp.Size; w > 0 {
		yield(totals.warps[w-1])
	}
	for level := uint32(0); all && k.reaches(level); level++ {
		intrinsic.KeepRolled()
		if k.child(level) > 0 {
			yield(totals.levels[level])
		}
	}
}

// Reach returns how far below a lane the nearest one in cuts is, counting the lane itself and lane 0.
func Reach(cuts, lane uint32) uint32 {
	return uint32(bits.LeadingZeros32((cuts | 1) << (lastLane - lane)))
}

// ScanWarp combines the v of the reach lanes below with this lane's own. A lane's reach is 0, or one more than the last's.
func ScanWarp[A any, O Combiner[A]](t gpu.Thread, op O, v A, reach uint32) A {
	for delta := uint32(1); delta < warp.Size; delta *= 2 {
		if op.MayPanic() { // a user's operator can be long
			intrinsic.KeepRolled()
		}
		if below := operator.ShuffleUp(t, op.MayPanic(), v, int(delta)); reach >= delta {
			v = op.Combine(below, v)
		}
	}
	return v
}

// syncAll is a barrier that reports whether all threads came, and so wrote what the others will read.
func syncAll(t gpu.Thread, mayPanic bool) bool {
	if !mayPanic {
		t.Sync()
		return true
	}
	return intrinsic.SyncCount(*intrinsic.Cast[intrinsic.Thread](&t)) == t.BlockDim().X
}
