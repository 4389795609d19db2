package radix

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// A control is what the launches of a sort share, besides counts. It starts as zeros.
type control struct {
	places uint32 // a bit for each place that gets a pass
	ticket uint32 // the next tile of the launch that is running
}

// planPasses turns each count into the sum of those before it, and chooses the places. It has a warp for each place.
//
//purecuda:kernel shared=varies unchecked oneentry
func planPasses(t gpu.Thread, varies *[maxPlaces]bool, c *control, counts *int, n int, inPlace bool) {
	mine := intrinsic.Cast[[digits / warp.Size]int](intrinsic.Advance(counts, t.ThreadIndex().X*(digits/warp.Size)))
	starts, sum, hasAll := intrinsic.Load(mine), 0, false
	for i, count := range starts {
		starts[i], sum, hasAll = sum, sum+count, hasAll || count == n
	}
	before := tally.SumOfLanes(t, sum) - sum
	for i := range starts {
		starts[i] += before
	}
	intrinsic.Store(mine, starts)
	if same := t.Any(hasAll); t.Lane() == 0 {
		varies[t.Warp()] = !same
	}
	t.Sync()
	if t.ThreadIndex().X == 0 {
		var places uint32
		for place := range t.BlockDim().X / warp.Size {
			if varies[place] {
				places |= 1 << place
			}
		}
		c.places = choosePlaces(places, inPlace)
	}
}

// choosePlaces returns the places that get a pass, as bits, given those at which the keys differ.
// Some pass must write dst. In place the first must not, so there is then an even number.
func choosePlaces(varying uint32, inPlace bool) uint32 {
	places := max(varying, 1)
	if inPlace && bits.OnesCount32(places)%2 == 1 {
		places |= places + 1
	}
	return places
}

// buffers are an Operand as the passes see it.
type buffers[T any] struct{ dst, spare, src *T }

// choose returns where a pass writes and reads, given how many come before it and after it. The last writes dst.
func (b buffers[T]) choose(before, after int) (to, from *T) {
	to, from = b.dst, b.spare
	if after&1 == 1 {
		to, from = from, to
	}
	if before == 0 {
		from = b.src
	}
	return to, from
}

// passesAround returns how many of places are before a place, and how many after it.
func passesAround(places, place uint32) (before, after int) {
	place %= maxPlaces
	return bits.OnesCount32(places & (1<<place - 1)), bits.OnesCount32(places >> place >> 1)
}
