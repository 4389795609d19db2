package gpu

import (
	"iter"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

const warpSize = 32

// A Thread is one thread of a launch. A function marked as a kernel gets its own as a parameter.
type Thread struct{ state intrinsic.Thread }

// Index3 is a position or a size along three axes.
type Index3 struct{ X, Y, Z int }

// ThreadIndex returns the thread's position in its block.
func (t Thread) ThreadIndex() Index3 {
	return Index3{intrinsic.ThreadIndex(t.state, 0), intrinsic.ThreadIndex(t.state, 1), intrinsic.ThreadIndex(t.state, 2)}
}

// BlockIndex returns the block's position in the grid.
func (t Thread) BlockIndex() Index3 {
	return Index3{intrinsic.BlockIndex(t.state, 0), intrinsic.BlockIndex(t.state, 1), intrinsic.BlockIndex(t.state, 2)}
}

// BlockDim returns the size of a block, in threads.
func (t Thread) BlockDim() Index3 {
	return Index3{intrinsic.BlockDim(t.state, 0), intrinsic.BlockDim(t.state, 1), intrinsic.BlockDim(t.state, 2)}
}

// GridDim returns the size of the grid, in blocks.
func (t Thread) GridDim() Index3 {
	return Index3{intrinsic.GridDim(t.state, 0), intrinsic.GridDim(t.state, 1), intrinsic.GridDim(t.state, 2)}
}

// GlobalIndex returns the thread's position in the whole launch: BlockIndex*BlockDim + ThreadIndex.
func (t Thread) GlobalIndex() Index3 {
	i, block, dim := t.ThreadIndex(), t.BlockIndex(), t.BlockDim()
	return Index3{block.X*dim.X + i.X, block.Y*dim.Y + i.Y, block.Z*dim.Z + i.Z}
}

// Lane returns the thread's position in its warp, from 0 to 31.
func (t Thread) Lane() int { return intrinsic.Lane(t.state) }

// Warp returns the position of the thread's warp in its block, from 0 to 31.
func (t Thread) Warp() int {
	i, dim := t.ThreadIndex(), t.BlockDim()
	return int(uint32(i.X+dim.X*(i.Y+dim.Y*i.Z)) / warpSize)
}

// blockSize returns the number of threads in a block.
func (t Thread) blockSize() int {
	dim := t.BlockDim()
	return dim.X * dim.Y * dim.Z
}

// GridStride shares the indices below n among the threads along X of the whole launch.
// Threads that differ only in Y or Z get the same indices.
func (t Thread) GridStride(n int) iter.Seq[int] {
	return stride(t.GlobalIndex().X, n, t.GridDim().X*t.BlockDim().X)
}

// BlockStride shares the indices below n among the threads along X of each block.
func (t Thread) BlockStride(n int) iter.Seq[int] { return stride(t.ThreadIndex().X, n, t.BlockDim().X) }

func stride(first, limit, step int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := first; i < limit; i += step {
			if !yield(i) {
				return
			}
		}
	}
}

// Sync waits for the other threads of the block. What each wrote before it, all see after it.
func (t Thread) Sync() { intrinsic.Sync(t.state) }

// SyncWarp is [Thread.Sync] for the lanes of the warp.
func (t Thread) SyncWarp() { intrinsic.SyncWarp(t.state) }

// Yield belongs in every loop that waits on another thread. It lets that thread run, and ends this one
// if any thread of the launch has panicked, since the wait might then never be over.
//
// A thread may wait on its own block, on a block that has begun, or in a cooperative launch on any.
func (t Thread) Yield() { intrinsic.Yield(t.state) }
