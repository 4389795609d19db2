package gpu

import "github.com/purecuda/purecuda/internal/kernel/intrinsic"

// BlockReduce combines the v of the block's threads, in their order, and gives every thread the same result.
// op is associative. scratch is shared memory, and is free again when the call returns.
// It panics if a thread of the block has ended.
func BlockReduce[T any](t Thread, scratch *[32]T, v T, op func(a, b T) T) T {
	size, lane := t.blockSize(), t.Lane()
	warps := (size + warpSize - 1) >> 5
	v = WarpReduce(t, v, op)
	if lane == 0 {
		scratch[t.Warp()&31] = v
	}
	t.syncAll()
	if size&(warpSize-1) == 0 {
		// Every warp combines the warps' results, a lane for each.
		v = scratch[min(lane, warps-1)&31]
		for step := range 5 {
			if width := 1 << step; width < warps {
				if other := ShuffleDown(t, v, width); lane+width < warps {
					v = op(v, other)
				}
			}
		}
		v = Shuffle(t, v, 0)
	} else {
		v = scratch[0]
		for w := 1; w < warps; w++ {
			v = op(v, scratch[w&31])
		}
	}
	t.Sync()
	return v
}

// BlockScan combines first with the v of the block's threads, in their order. before stops short of this thread's v,
// and total has them all, so it can be the first of the next call. first is the same in every thread.
// The rest is as for [BlockReduce].
func BlockScan[T any](t Thread, scratch *[32]T, v, first T, op func(a, b T) T) (before, total T) {
	size, lane, warp := t.blockSize(), t.Lane(), t.Warp()
	for step := range 5 {
		if below := ShuffleUp(t, v, 1<<step); lane >= 1<<step {
			v = op(below, v)
		}
	}
	if lane == min(warpSize, size-warp*warpSize)-1 {
		scratch[warp&31] = v
	}
	lanesBefore := ShuffleUp(t, v, 1)
	t.syncAll()
	total = first
	for w := range (size + warpSize - 1) >> 5 {
		if w == warp {
			before = total
		}
		total = op(total, scratch[w&31])
	}
	t.Sync()
	if lane > 0 {
		before = op(before, lanesBefore)
	}
	return before, total
}

// syncAll is Sync for code that would read what an ended thread never wrote.
func (t Thread) syncAll() {
	came, size := intrinsic.SyncCount(t.state), t.blockSize()
	intrinsic.Check(came == size, "BlockReduce and BlockScan need every thread of the block, but %d of %d have ended", size-came, size, 0)
}
