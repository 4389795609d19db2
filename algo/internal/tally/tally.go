// Package tally has the parts of a kernel that read a slice once, in any order, and count what is in it.
package tally

import (
	"iter"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

const vectorBytes = 16

// Blocks returns the blocks of a launch that reads n elements of size bytes: one for each blockBytes, and at most limit,
// unless a block's counts would then pass 32 bits.
func Blocks(n, size, blockBytes, limit int) int {
	const maxPerBlock = 1 << 31
	return max(min(intmath.CeilDiv(n*size, blockBytes), limit), intmath.CeilDiv(n, maxPerBlock))
}

// Elements shares the n elements at src among the threads of a launch. A thread has loads vectors in flight.
// Those before the first aligned vector and after the last go to the first threads, one each.
func Elements[W keys.Word](t gpu.Thread, src *W, n, loads int) iter.Seq[W] {
	return func(yield func(W) bool) {
		size, threads := int(unsafe.Sizeof(*src)), t.GridDim().X*t.BlockDim().X
		perVector := vectorBytes / size
		head := min(int(-uintptr(unsafe.Pointer(src))%vectorBytes)/size, n)
		count := int(uint(n-head) / uint(perVector))
		vectors := intrinsic.Cast[intrinsic.Vector](intrinsic.Advance(src, head))
		for i := t.GlobalIndex().X; i < count; i += loads * threads {
			intrinsic.KeepRolled()
			var loaded [8]intrinsic.Vector
			for k := range loads {
				if i+k*threads < count {
					loaded[k] = intrinsic.LoadReadOnly(intrinsic.Advance(vectors, i+k*threads))
				}
			}
			for k := range loads {
				if i+k*threads < count {
					for e := range perVector {
						yield(element[W](loaded[k], e))
					}
				}
			}
		}
		i := t.GlobalIndex().X
		if i >= head {
			i += count * perVector
		}
		if i < n {
			yield(*intrinsic.Advance(src, i))
		}
	}
}

func element[W keys.Word](v intrinsic.Vector, i int) W {
	switch unsafe.Sizeof(W(0)) {
	case 1:
		return W(byteAt(v[i/4], uint32(i%4)))
	case 2:
		return W(v[i/2] >> (i % 2 * 16))
	case 4:
		return W(v[i])
	}
	return W(uint64(v[2*i]) | uint64(v[2*i+1])<<32)
}

// Clear zeroes n counters in shared memory, and waits for the block. n is a multiple of 4.
func Clear(t gpu.Thread, counters *uint32, n int) {
	for i := range t.BlockStride(n / 4) {
		intrinsic.Store(intrinsic.Advance(intrinsic.Cast[intrinsic.Vector](counters), i), intrinsic.Vector{})
	}
	t.Sync()
}

// SumOfLanes returns the sum of v over this lane and those below it.
func SumOfLanes[T uint32 | uint64 | int](t gpu.Thread, v T) T {
	for step := range 5 {
		if below := warp.ShuffleUp(t, v, 1<<step); t.Lane() >= 1<<step {
			v += below
		}
	}
	return v
}

// Bytes is shared memory in which a block counts, for each byte of a word, how often it has each value.
// A column is a bank, and counts the byte whose place is the column modulo the word's size. The lanes of a warp
// are always in different columns, so the time does not depend on the data. For words of 4 bytes:
//
//	column   0  1  2  3  4  5 ...
//	place    0  1  2  3  0  1
//	step 0   L0 L1 L2 L3 L4 L5
//	step 1   L1 L0 L3 L2 L5 L4
type Bytes [256][warp.Size]uint32

// AddBytes counts the bytes of a word.
func AddBytes[W keys.Word](t gpu.Thread, b *Bytes, word W) {
	size := uint32(unsafe.Sizeof(word))
	for step := range size {
		column := uint32(t.Lane()) ^ step
		gpu.FetchAdd(intrinsic.Advance(&b[0][column], int(byteAt(word, column%size))*warp.Size), 1)
	}
}

func byteAt[W keys.Word](word W, place uint32) uint32 {
	switch unsafe.Sizeof(word) {
	case 1:
		return uint32(word)
	case 8:
		return uint32(uint8(word >> (place * 8)))
	}
	return intrinsic.Permute(uint32(word), 0, 0x4440+place)
}

// Total returns how often the byte at a place of a word of size bytes had a value. The block has waited since the last AddBytes.
func (b *Bytes) Total(size, place, value uint32) (total uint32) {
	for i := range warp.Size / size {
		total += b[value][((value+i)*size+place)%warp.Size] // neighbouring values start in different banks
	}
	return total
}
