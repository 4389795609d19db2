package topk

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// Keys are counted in bins, of which the first has the largest.
const (
	digitBits = 8
	binCount  = 1 << digitBits
	lastLane  = warp.Size - 1
)

// A histogram has a spare bin for the keys outside its range, which is faster than a branch, and is whole vectors.
type histogram [binCount + 4]uint32

// A crossing is the bin in which the running count reaches a goal. If it never does, bin is binCount.
type crossing[N register] struct {
	bin             uint32
	before, through N // the running count without and with that bin
}

// findCrossing is called by whole warps, and gives each lane the same result.
func findCrossing[N register](t gpu.Thread, bins *N, goal N) crossing[N] {
	const perLane = binCount / warp.Size
	first := uint32(t.Lane()) * perLane
	counts, sum := intrinsic.Load(intrinsic.Cast[[perLane]N](intrinsic.Advance(bins, int(first)))), N(0)
	for i := range counts {
		sum += counts[i]
		counts[i] = sum
	}
	through := tally.SumOfLanes(t, sum)
	before := through - sum
	c := crossing[N]{first, before, through}
	for _, count := range counts {
		if count += before; count < goal {
			c.bin, c.before = c.bin+1, count
		} else {
			c.through = min(c.through, count)
		}
	}
	return warp.Shuffle(t, c, bits.TrailingZeros32(t.Ballot(through >= goal)|1<<lastLane))
}

func clearBins(t gpu.Thread, bins *histogram) {
	for i := uint32(4 * t.ThreadIndex().X); i < uint32(len(bins)); i += uint32(4 * t.BlockDim().X) {
		intrinsic.KeepRolled()
		intrinsic.Store(intrinsic.Cast[intrinsic.Vector](&bins[i]), intrinsic.Vector{})
	}
}

// count adds each key from low to high to its bin. A bin is 2^shift keys wide, and the first starts at high.
func (r *run[K]) count(bins *histogram, low, high K, shift uint32) {
	if r.present == 0 {
		return
	}
	for _, key := range r.keys {
		bin := uint32((high - key) >> shift)
		if high-key > high-low {
			bin = binCount
		}
		intrinsic.AtomicAdd(&bins[bin], 1)
	}
}

// countBoth returns the number of bits in above, and in its upper half that in equal. A block's sums fit too.
func countBoth(above, equal uint32) uint32 {
	return uint32(bits.OnesCount32(above) | bits.OnesCount32(equal)<<16)
}

func splitBoth(counts uint32) (above, equal uint32) { return counts & 0xffff, counts >> 16 }
