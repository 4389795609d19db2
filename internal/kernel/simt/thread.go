// Package simt runs the threads of a kernel on the CPU.
package simt

import "unsafe"

// WarpSize is the number of lanes in a warp.
const WarpSize = 32

// A Thread is one thread of a launch.
type Thread struct {
	Index, BlockIndex, BlockDim, GridDim [3]int
	rank                                 int
}

// Lane returns the thread's place in its warp.
func (t *Thread) Lane() int { return t.rank % WarpSize }

// Sync waits for the block.
func (t *Thread) Sync() int { panic("simt: no scheduler") }

// Yield lets other threads run.
func (t *Thread) Yield() { panic("simt: no scheduler") }

// Ballot gathers the warp's votes.
func (t *Thread) Ballot(bool) uint32 { panic("simt: no scheduler") }

// Shuffle exchanges values in the warp.
func (t *Thread) Shuffle(_, _ unsafe.Pointer, _ uintptr, _ int) { panic("simt: no scheduler") }
