package gpu

import (
	"math/bits"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

const allLanes = 1<<warpSize - 1

// Ballot returns the votes of the warp: bit k is lane k's. A lane that has ended, or does not exist, gives 0.
func (t Thread) Ballot(vote bool) uint32 { return intrinsic.Ballot(t.state, vote) }

// Any reports whether any lane of the warp votes true.
func (t Thread) Any(vote bool) bool { return t.Ballot(vote) != 0 }

// All reports whether no lane of the warp votes false.
func (t Thread) All(vote bool) bool { return t.Ballot(!vote) == 0 }

// Shuffle returns the v of another lane of the warp. T has no pointers. Here and in the other shuffles the
// last argument is taken modulo 32, and what comes from a lane that has ended, or does not exist, is undefined.
func Shuffle[T any](t Thread, v T, lane int) T { return intrinsic.Shuffle(t.state, v, lane) }

// ShuffleUp returns the v of the lane that is delta below. The first delta lanes get their own.
func ShuffleUp[T any](t Thread, v T, delta int) T { return intrinsic.ShuffleUp(t.state, v, delta) }

// ShuffleDown returns the v of the lane that is delta above. The last delta lanes get their own.
func ShuffleDown[T any](t Thread, v T, delta int) T { return intrinsic.ShuffleDown(t.state, v, delta) }

// ShuffleXor returns the v of lane t.Lane()^mask.
func ShuffleXor[T any](t Thread, v T, mask int) T { return intrinsic.ShuffleXor(t.state, v, mask) }

// WarpReduce combines the v of the warp's lanes, in their order, and gives every lane the same result.
// op is associative. Lanes that have ended are left out.
func WarpReduce[T any](t Thread, v T, op func(a, b T) T) T {
	if lanes := t.Ballot(true); lanes != allLanes {
		return reduceSomeLanes(t, lanes, v, op)
	}
	return reduceAllLanes(t, v, op)
}

// reduceAllLanes doubles, at each step, the width of the groups of lanes that share a result.
func reduceAllLanes[T any](t Thread, v T, op func(a, b T) T) T {
	for step := range 5 {
		v = combineInOrder(t.Lane()>>step&1 == 0, v, ShuffleXor(t, v, 1<<step), op)
	}
	return v
}

// reduceSomeLanes is reduceAllLanes for the lanes in a mask: any lane of a group can speak for it.
func reduceSomeLanes[T any](t Thread, lanes uint32, v T, op func(a, b T) T) T {
	lane := uint32(t.Lane())
	for width := uint32(1); lanes>>width != 0 && width < warpSize; width *= 2 {
		others := lanes & ((1<<width - 1) << ((lane ^ width) &^ (width - 1)))
		source := lane
		if others != 0 {
			source = uint32(bits.TrailingZeros32(others))
		}
		if other := Shuffle(t, v, int(source)); others != 0 {
			v = combineInOrder(lane < source, v, other, op)
		}
	}
	return v
}

// combineInOrder has one call of op, so that the lanes do not diverge.
func combineInOrder[T any](ownFirst bool, own, other T, op func(a, b T) T) T {
	if !ownFirst {
		own, other = other, own
	}
	return op(own, other)
}
