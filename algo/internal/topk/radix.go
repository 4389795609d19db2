package topk

// The key of the k-th element is found a byte at a time: each pass counts the next digit of the keys that have the
// digits so far. Then the elements above that key, and the first that equal it, are copied to the result, unsorted.
//
// One block does all that for a column, in one launch. If several share it, each pass is a launch that adds to
// counts in scratch memory, and one more counts what each block has to copy, so that all know where to write.

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// radixTile is the number of positions that a block reads at a time.
const radixTile = tuning.TopKRadixBlock * runLength

// A radixPlan says how blocks share a column.
type radixPlan struct {
	chunks, chunkLength int // a block takes a chunk, which is whole tiles and shorter than 2^32
	step                int // with several chunks: the pass to run, or one or two past the last
}

// A keyCount is a number of keys above the k-th, and a number that equal it.
type keyCount struct{ above, equal uint64 }

func (a keyCount) plus(b keyCount) keyCount { return keyCount{a.above + b.above, a.equal + b.equal} }

func keyCountOf(both uint32) keyCount {
	above, equal := splitBoth(both)
	return keyCount{uint64(above), uint64(equal)}
}

// radixWords returns the uint64 of scratch memory for a column: bins for each pass, and a keyCount for each chunk.
func radixWords(size, chunks int) int { return size*binCount + 2*chunks }

type radixMemory struct {
	bins      histogram
	sums      [warp.Size]uint32
	keyCounts [warp.Size]keyCount
}

// selectByDigits copies the best k elements of each column to its result. counts starts as zeros.
//
//purecuda:kernel block=256 shared=m unchecked oneentry types=uint8:uint32,uint16:uint32,uint32:uint32,uint64:uint64
func selectByDigits[W keys.Word, K register](t gpu.Thread, m *radixMemory, values *W, index *uint32, counts *uint64, src *W, p problem, plan radixPlan) {
	thread, passes := t.ThreadIndex().X, sizeOf[W]()
	col, chunk := locateBlock(t, uint32(plan.chunks))
	c := columnAt(intrinsic.Advance(src, col*p.srcStride), p.rows, p.order)
	from := chunk * plan.chunkLength
	to := min(from+plan.chunkLength, c.to)
	bins := intrinsic.Cast[[binCount]uint64](intrinsic.Advance(counts, col*radixWords(passes, plan.chunks)))

	// Padding is counted as keys of 0, in the last bin, where it changes nothing.
	high, ties := K(^W(0)), uint64(p.k)
	for pass := range passes {
		intrinsic.KeepRolled()
		shift := uint32(digitBits * (passes - 1 - pass))
		if plan.chunks == 1 || pass == plan.step {
			clearBins(t, &m.bins)
			t.Sync()
			for tile := from; tile < to; tile += radixTile {
				r := readRun[K](c, tile+thread*runLength)
				r.count(&m.bins, high-(binCount<<shift-1), high, shift)
			}
			t.Sync()
		}
		var found crossing[uint64]
		switch {
		case plan.chunks == 1:
			c := findCrossing(t, &m.bins[0], uint32(ties))
			found.bin, found.before = c.bin, uint64(c.before)
			t.Sync()
		case pass < plan.step:
			found = findCrossing(t, &intrinsic.Advance(bins, pass)[0], ties)
		default:
			for bin := range t.BlockStride(binCount) {
				if m.bins[bin] != 0 {
					intrinsic.AtomicAdd(&intrinsic.Advance(bins, pass)[bin], uint64(m.bins[bin]))
				}
			}
			return
		}
		high, ties = high-K(found.bin)<<shift, ties-found.before
	}

	var next keyCount // what comes before this chunk
	if keyCounts := intrinsic.Cast[keyCount](intrinsic.Advance(bins, passes)); plan.chunks > 1 {
		if plan.step == passes {
			if own := countChunk(t, m, c, from, to, high); thread == 0 {
				*intrinsic.Advance(keyCounts, chunk) = own
			}
			return
		}
		for earlier := range t.BlockStride(chunk) {
			next = next.plus(*intrinsic.Advance(keyCounts, earlier))
		}
		next = gpu.BlockReduce(t, &m.keyCounts, next, keyCount.plus)
	}

	out := resultAt(values, index, &p, col)
	for tile := from; tile < to; tile += radixTile {
		first := tile + thread*runLength
		r := readRun[K](c, first)
		above, equal := r.compare(high)
		before, total := gpu.BlockScan(t, &m.sums, countBoth(above, equal), 0, func(a, b uint32) uint32 { return a + b })
		own := next.plus(keyCountOf(before))
		copyElements(out, c, first, above, int(own.above), p.k)
		copyElements(out, c, first, equal, p.k-int(ties)+int(own.equal), p.k)
		next = next.plus(keyCountOf(total))
	}
}

func readRun[K register, W keys.Word](c column[W], first int) run[K] {
	elements, present := loadRun(c, first)
	return newRun[K](elements, present, c.order)
}

// countChunk compares a range of positions with bound, and gives the whole block the result.
func countChunk[W keys.Word, K register](t gpu.Thread, m *radixMemory, c column[W], from, to int, bound K) (sum keyCount) {
	for first := from + t.ThreadIndex().X*runLength; first < to; first += radixTile {
		r := readRun[K](c, first)
		sum = sum.plus(keyCountOf(countBoth(r.compare(bound))))
	}
	return gpu.BlockReduce(t, &m.keyCounts, sum, keyCount.plus)
}

// copyElements copies the elements of a mask of the run at first to the places from place up to k.
func copyElements[W keys.Word](out result[W], c column[W], first int, mask uint32, place, k int) {
	for ; mask != 0 && place < k; mask, place = mask&(mask-1), place+1 {
		position := first + bits.TrailingZeros32(mask)
		out.set(place, c.at(position), position-c.from)
	}
}
