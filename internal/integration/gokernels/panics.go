package gokernels

import (
	"sync/atomic"

	"github.com/purecuda/purecuda/gpu"
)

// The tests find the line of each panic by the comment on it.

// fail panics at index (3, 1), in a way that how chooses.
//
//purecuda:for i,j
func fail(i, j int, x []int, m gpu.Matrix[int], how, operand int) {
	if i != 3 || j != 1 {
		return
	}
	var p *int
	if operand == 1 {
		p = &x[1]
	}
	switch how {
	case 0:
		x[operand] = 1 // fails: index
	case 1:
		x[0] = len(x[:operand]) // fails: slice
	case 2:
		x[0] /= operand // fails: divide
	case 3:
		x[0] = *p // fails: nil
	case 4:
		panic("on purpose") // fails: panic
	case 5:
		x[0] = m.At(operand, 0) // fails: view
	case 6:
		x[0] = len(gpu.Reinterpret[int64](gpu.Reinterpret[byte](x)[operand : operand+8])) // fails: reinterpret
	}
}

// beforeBarrier sums x in each block. The threads past its end panic.
//
//purecuda:kernel block=96 shared=stage
func beforeBarrier(t gpu.Thread, stage *[96]int32, sum *int32, x []int32) {
	stage[t.ThreadIndex().X] = x[t.GlobalIndex().X] // fails: barrier
	t.Sync()
	gpu.FetchAdd(sum, stage[95-t.ThreadIndex().X])
}

//purecuda:kernel block=96
func beforeShuffle(t gpu.Thread, sum *int32, x []int32) {
	v := x[t.GlobalIndex().X] // fails: shuffle
	gpu.FetchAdd(sum, gpu.ShuffleXor(t, v, 1))
}

// beforeSpin has every thread wait for the last.
//
//purecuda:kernel block=96
func beforeSpin(t gpu.Thread, sum *int32, x []int32) {
	i := t.GlobalIndex().X
	v := x[i] // fails: spin
	if i == 96*t.GridDim().X-1 {
		atomic.AddInt32(sum, v)
	}
	t.SyncWarp() // before compute capability 7.0, a lane cannot wait on its own warp
	if i != 96*t.GridDim().X-1 {
		for atomic.LoadInt32(sum) == 0 {
			t.Yield()
		}
		atomic.AddInt32(sum, v)
	}
}
