package intrinsic

import (
	"unsafe"

	"github.com/purecuda/purecuda/internal/kernel/simt"
)

// A Thread is the caller's state on the CPU. In compiled kernels it is nil, and nothing follows it.
type Thread = *simt.Thread

// ThreadIndex is %tid. Here and below, axis is the constant 0, 1 or 2.
func ThreadIndex(t Thread, axis int) int { return t.Index[axis] }

// BlockIndex is %ctaid.
func BlockIndex(t Thread, axis int) int { return t.BlockIndex[axis] }

// BlockDim is %ntid.
func BlockDim(t Thread, axis int) int { return t.BlockDim[axis] }

// GridDim is %nctaid.
func GridDim(t Thread, axis int) int { return t.GridDim[axis] }

// Lane is %laneid.
func Lane(t Thread) int { return t.Lane() }

// Sync is bar.sync 0.
func Sync(t Thread) { t.Sync() }

// SyncCount is bar.red.popc of true: Sync, which also returns how many threads came.
func SyncCount(t Thread) int { return t.Sync() }

// SyncWarp is bar.warp.sync of all lanes.
func SyncWarp(t Thread) { t.Ballot(false) }

// Yield ends the thread if its launch has failed.
func Yield(t Thread) { t.Yield() }

// Ballot is vote.sync.ballot of all lanes.
func Ballot(t Thread, vote bool) uint32 { return t.Ballot(vote) }

// Shuffle is shfl.sync.idx of all lanes, for each 32 bits of v. Like the others, it looks at five bits of its operand.
// A ballot guards it, so that a lane that has ended gives the caller's own v.
func Shuffle[T any](t Thread, v T, lane int) T {
	t.Shuffle(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)), lane&31)
	return v
}

// ShuffleUp is Shuffle from delta lanes below.
func ShuffleUp[T any](t Thread, v T, delta int) T { return shuffleOrOwn(t, v, t.Lane()-delta&31) }

// ShuffleDown is Shuffle from delta lanes above.
func ShuffleDown[T any](t Thread, v T, delta int) T { return shuffleOrOwn(t, v, t.Lane()+delta&31) }

// ShuffleXor is Shuffle from the lane that differs by mask.
func ShuffleXor[T any](t Thread, v T, mask int) T { return Shuffle(t, v, t.Lane()^mask) }

// RawShuffle is Shuffle without its guard, so a lane that has ended gives any value. So are the next three.
func RawShuffle[T any](t Thread, v T, lane int) T { return Shuffle(t, v, lane) }

// RawShuffleUp is shfl.sync.up.
func RawShuffleUp[T any](t Thread, v T, delta int) T { return ShuffleUp(t, v, delta) }

// RawShuffleDown is shfl.sync.down.
func RawShuffleDown[T any](t Thread, v T, delta int) T { return ShuffleDown(t, v, delta) }

// RawShuffleXor is shfl.sync.bfly.
func RawShuffleXor[T any](t Thread, v T, mask int) T { return ShuffleXor(t, v, mask) }

func shuffleOrOwn[T any](t Thread, v T, lane int) T {
	if uint(lane) >= simt.WarpSize {
		lane = t.Lane()
	}
	return Shuffle(t, v, lane)
}
