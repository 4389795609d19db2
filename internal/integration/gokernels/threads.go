package gokernels

import (
	"sync/atomic"

	"github.com/purecuda/purecuda/gpu"
)

// Place is where a thread is.
type Place struct {
	Thread, Block, Global, BlockDim, GridDim gpu.Index3
	Lane, Warp                               int
}

//purecuda:kernel
func locate(t gpu.Thread, places gpu.Array[Place]) {
	g := t.GlobalIndex()
	places.Set(Place{t.ThreadIndex(), t.BlockIndex(), g, t.BlockDim(), t.GridDim(), t.Lane(), t.Warp()}, g.X, g.Y, g.Z)
}

//purecuda:kernel
func strides(t gpu.Thread, byGrid, byBlock []int32) {
	for i := range t.GridStride(len(byGrid)) {
		gpu.FetchAdd(&byGrid[i], 1)
	}
	for i := range t.BlockStride(len(byBlock)) {
		gpu.FetchAdd(&byBlock[i], 1)
	}
}

// reverse reverses as much of x as dynamic shared memory holds.
//
//purecuda:kernel block=64 shared=stage
func reverse(t gpu.Thread, stage, x []uint16) {
	for i := range t.BlockStride(len(stage)) {
		stage[i] = x[i]
	}
	t.Sync()
	for i := range t.BlockStride(len(stage)) {
		x[i] = stage[len(stage)-1-i]
	}
}

// Odd is a value that does not fill its words.
type Odd struct {
	Small uint8
	Large int64
	Tail  [3]uint16
}

func oddOf(n int) Odd { return Odd{uint8(n), -int64(n) << 33, [3]uint16{1, uint16(n), 3}} }

// Exchanged is what a lane got from its warp.
type Exchanged struct {
	Index, Up, Down, Xor Odd
	Ballot               uint32
	Any, All             bool
}

//purecuda:kernel
func exchange(t gpu.Thread, got []Exchanged, operand int) {
	i := t.GlobalIndex().X
	v := oddOf(i)
	t.SyncWarp()
	got[i] = Exchanged{
		gpu.Shuffle(t, v, operand+i), gpu.ShuffleUp(t, v, operand), gpu.ShuffleDown(t, v, operand), gpu.ShuffleXor(t, v, operand),
		t.Ballot(i%3 == 0), t.Any(i == 40), t.All(i != 40),
	}
}

// warpCompose leaves out the lanes that are not in a mask, by ending them.
//
//purecuda:kernel
func warpCompose(t gpu.Thread, got []Affine, lanes uint32) {
	if i := t.GlobalIndex().X; lanes>>t.Lane()&1 != 0 {
		got[i] = gpu.WarpReduce(t, affineAt(i, 0), then)
	}
}

// blockCompose gives each thread the block's reduction, and both results of its scan.
//
//purecuda:kernel shared=scratch
func blockCompose(t gpu.Thread, scratch *[32]Affine, got [][3]Affine, first Affine) {
	i := t.ThreadIndex().X + t.BlockDim().X*t.ThreadIndex().Y
	if i >= len(got) {
		return
	}
	all := gpu.BlockReduce(t, scratch, affineAt(i, 0), then)
	before, total := gpu.BlockScan(t, scratch, affineAt(i, 0), first, then)
	got[i] = [3]Affine{all, before, total}
}

// relay has each block wait for the one before it, or if step is -1, after it, and add 1 to its count.
//
//purecuda:kernel block=1
func relay(t gpu.Thread, counts []int32, step int) {
	b, count := t.BlockIndex().X, int32(0)
	if from := b - step; from >= 0 && from < len(counts) {
		for count = atomic.LoadInt32(&counts[from]); count == 0; count = atomic.LoadInt32(&counts[from]) {
			t.Yield()
		}
	}
	atomic.StoreInt32(&counts[b], count+1)
}
