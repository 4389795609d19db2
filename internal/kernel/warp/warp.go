// Package warp has the fastest forms of the warp operations, for the project's own kernels.
//
// Each shuffle is one instruction for each 32 bits. The shuffles of package gpu also guard against lanes that
// have ended. These do not: such a lane gives any value, and the emulator reports its use.
package warp

import (
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// Size is the number of lanes in a warp.
const Size = 32

func state(t gpu.Thread) intrinsic.Thread { return *intrinsic.Cast[intrinsic.Thread](&t) }

// Shuffle returns the v of a lane. Here and below, the last argument is taken modulo 32.
func Shuffle[T any](t gpu.Thread, v T, lane int) T { return intrinsic.RawShuffle(state(t), v, lane) }

// ShuffleUp returns the v of the lane that is delta below. The first delta lanes get their own.
func ShuffleUp[T any](t gpu.Thread, v T, delta int) T {
	return intrinsic.RawShuffleUp(state(t), v, delta)
}

// ShuffleDown returns the v of the lane that is delta above. The last delta lanes get their own.
func ShuffleDown[T any](t gpu.Thread, v T, delta int) T {
	return intrinsic.RawShuffleDown(state(t), v, delta)
}

// ShuffleXor returns the v of lane t.Lane()^mask.
func ShuffleXor[T any](t gpu.Thread, v T, mask int) T {
	return intrinsic.RawShuffleXor(state(t), v, mask)
}

// Match returns the lanes whose key has the same low bits as this lane's. bits is a constant, and all lanes are running.
func Match(t gpu.Thread, key uint32, bits int) uint32 {
	peers := ^uint32(0)
	for bit := range bits {
		set := key&(1<<bit) != 0
		same := t.Ballot(set)
		if !set {
			same = ^same
		}
		peers &= same
	}
	return peers
}
