package topk

// The best k elements lie in the k groups whose maxima rank first. So a block picks those from the top level of the
// tree, reads their groups in the level below, picks again, and so on down to the column. A column that fits the
// block's registers needs no tree.
//
// It picks by a bound that at least k keys reach: all keys above it, and of those that equal it the first, up to k in
// all. That may be more than k, but no more than there is room for. Candidates stay in the order of their positions,
// so ties need no comparison of rows. The bound of one level holds for the next, and is raised only if too many pass.

import (
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

const (
	maxThreads    = 1024
	runsPerGroup  = groupSize / runLength
	maxCandidates = maxThreads / runsPerGroup
)

// A descent is the plan of a block.
type descent struct {
	last       int // the last position of level 0, in the column that has most
	topOffset  int // where the level to start from is in a column's tree
	treeStride int
	top        uint32 // that level
	room       uint32 // for candidates
}

// descentMemory is a block's shared memory. The arrays that are read in vectors come first.
type descentMemory[K register] struct {
	bins       histogram
	keys       [maxCandidates]K // of the last level's candidates
	candidates [maxCandidates]int
	sums       [2][warp.Size]uint32 // for a level's two calls of divide
	low, high  K                    // of the threads' largest keys
	crossing   crossing[uint32]
}

// descend writes the result of one column for each block.
//
//purecuda:kernel maxblock=1024 minblocks=1 shared=m unchecked oneentry types=uint8:uint32,uint16:uint32,uint32:uint32,uint64:uint64
func descend[W keys.Word, K register](t gpu.Thread, m *descentMemory[K], values *W, index *uint32, src, tree *W, p problem, d descent) {
	col, thread := t.BlockIndex().X, uint32(t.ThreadIndex().X)
	source := columnAt(intrinsic.Advance(src, col*p.srcStride), p.rows, p.order)
	maxima := intrinsic.Advance(tree, col*d.treeStride+d.topOffset)
	first, k := int(thread)*runLength, uint32(p.k)
	crowded := d.last>>(logGroup*d.top) >= int(d.room) // known before any key is
	var bound K
	for level := d.top; ; {
		c := source
		if level > 0 {
			c = column[W]{start: maxima, to: d.last>>(logGroup*level) + 1}
		}
		elements, present := loadRun(c, first)
		m.reset(t)
		t.Sync()
		r := newRun[K](elements, present, c.order)

		var picks division
		if !crowded {
			picks = divide(t, &m.sums[0], &r, bound)
		}
		if crowded || picks.totalAbove() > d.room {
			bound = m.raise(t, &r, bound, k, d.room)
			picks = divide(t, &m.sums[1], &r, bound)
		}
		count := picks.list(&m.candidates, first, k)
		t.Sync()
		if level == 0 {
			writeInOrder(t, m, resultAt(values, index, &p, col), source, count, k)
			return
		}
		if first, crowded = d.last+1, false; thread/runsPerGroup < count {
			first = m.candidates[thread/runsPerGroup]*groupSize + int(thread%runsPerGroup*runLength)
		}
		level--
		maxima = intrinsic.Advance(maxima, -(d.last>>(logGroup*(level+1))+1)*groupSize) // by levelSpace
	}
}

func (m *descentMemory[K]) reset(t gpu.Thread) {
	clearBins(t, &m.bins)
	if thread := t.ThreadIndex().X; thread < warp.Size {
		m.sums[0][thread], m.sums[1][thread] = 0, 0
		if thread == 0 {
			m.low, m.high = ^K(0), 0
		}
	}
}

// A division is how the keys of a block compare with a bound.
type division struct {
	above, equal  uint32 // the masks of this thread
	before, total uint32 // countBoth of the threads before this one, and of all
}

// divide is called by the whole block. sums starts as zeros.
func divide[K register](t gpu.Thread, sums *[warp.Size]uint32, r *run[K], bound K) (d division) {
	d.above, d.equal = r.compare(bound)
	own, thisWarp := countBoth(d.above, d.equal), t.ThreadIndex().X/warp.Size
	through := tally.SumOfLanes(t, own)
	ofWarp := warp.Shuffle(t, through, lastLane)
	if t.Lane() >= thisWarp {
		intrinsic.AtomicAdd(&sums[t.Lane()], ofWarp)
	}
	t.Sync()
	d.before, d.total = sums[thisWarp]-ofWarp+through-own, sums[lastLane]
	return d
}

func (d division) totalAbove() uint32 {
	above, _ := splitBoth(d.total)
	return above
}

// list writes the positions of the thread's candidates, whose run starts at first, and returns the block's count.
func (d division) list(candidates *[maxCandidates]int, first int, k uint32) uint32 {
	totalAbove, totalEqual := splitBoth(d.total)
	aboveBefore, equalBefore := splitBoth(d.before)
	ties := min(k-min(totalAbove, k), totalEqual)
	tiesBefore := min(equalBefore, ties)
	picked := d.above | lowestBits(d.equal, ties-tiesBefore)
	next := intrinsic.Advance(&candidates[0], int(aboveBefore+tiesBefore))
	add := func(i int) {
		intrinsic.Store(next, first|i)
		next = intrinsic.Advance(next, 1)
	}
	// Random input picks one or two of a run, and sorted input all, for which a loop over the bits is slow.
	if bits.OnesCount32(picked) <= runLength/4 {
		for ; picked != 0; picked &= picked - 1 {
			add(bits.TrailingZeros32(picked))
		}
	} else {
		for i := range runLength {
			if picked&(1<<i) != 0 {
				add(i)
			}
		}
	}
	return totalAbove + ties
}

// lowestBits returns the n lowest bits that are set in the mask of a run.
func lowestBits(mask, n uint32) uint32 {
	if n == 0 {
		return 0
	}
	if uint32(bits.OnesCount32(mask)) <= n {
		return mask
	}
	width := uint32(0)
	for step := uint32(runLength / 2); step > 0; step /= 2 {
		if uint32(bits.OnesCount32(mask&(1<<(width+step)-1))) <= n {
			width += step
		}
	}
	return mask & (1<<width - 1)
}

// raise takes a bound that at least k keys of the block reach, and returns one that also has at most room above it.
// It counts the keys of a range in bins, and goes on with the bin of the k-th until that has few enough.
func (m *descentMemory[K]) raise(t gpu.Thread, r *run[K], bound K, k, room uint32) K {
	// The threads' largest keys give the first range, which is far narrower than that of all keys.
	if r.present != 0 {
		var largest K
		for _, key := range r.keys {
			largest = max(largest, key)
		}
		if largest > bound {
			intrinsic.AtomicMin(&m.low, largest)
			intrinsic.AtomicMax(&m.high, largest)
		}
	}
	t.Sync()
	low, high, above := m.low, m.high, uint32(0)
	if high == 0 {
		return bound
	}
	for {
		shift := uint32(max(bitLength(high-low)-digitBits, 0))
		r.count(&m.bins, low, high, shift)
		t.Sync()
		if thread := t.ThreadIndex().X; thread < warp.Size {
			if c := findCrossing(t, &m.bins[0], k-above); thread == 0 {
				m.crossing = c
			}
		}
		t.Sync()
		c := m.crossing
		if c.bin == binCount { // the first range was too narrow
			low, high = bound, low-1
		} else {
			high -= K(c.bin) << shift
			if low = high - min(high-low, 1<<shift-1); above+c.through <= room || shift == 0 {
				return low
			}
		}
		above += c.before
		clearBins(t, &m.bins)
		t.Sync()
	}
}

func bitLength[K register](x K) int {
	if unsafe.Sizeof(x) == 4 {
		return bits.Len32(uint32(x))
	}
	return bits.Len64(uint64(x))
}

// Two lanes share a candidate, and take turns at batches of the keys that it is compared with.
const (
	rankBatch = 8
	rankStep  = 2 * rankBatch // also the number of a warp's candidates
)

// writeInOrder writes the best k candidates. The place of each is the number of those that rank before it.
func writeInOrder[W keys.Word, K register](t gpu.Thread, m *descentMemory[K], out result[W], source column[W], count, k uint32) {
	thread, threads := uint32(t.ThreadIndex().X), uint32(t.BlockDim().X)
	padded := (count + rankStep - 1) &^ (rankStep - 1)
	for i := thread; i < padded; i += threads {
		intrinsic.KeepRolled()
		key := K(keyOf(source.at(m.candidates[min(i, count-1)]), source.order))
		if i >= count {
			key = 0
		}
		m.keys[i] = key
	}
	t.Sync()
	turn := thread % 2 * rankBatch
	for i := thread / 2; i < padded; i += threads / 2 {
		// Only among the candidates of its own warp does a lane have to look at which comes first.
		key, own, position := m.keys[i], i&^(rankStep-1)+turn, m.candidates[min(i, count-1)]
		value := source.at(position)
		place := m.countBatch(own, func(j uint32, other K) bool { return other > key || other == key && j < i })
		for from := turn; from < own; from += rankStep {
			intrinsic.KeepRolled()
			place += m.countBatch(from, func(_ uint32, other K) bool { return other >= key })
		}
		for from := own + rankStep; from < padded; from += rankStep {
			intrinsic.KeepRolled()
			place += m.countBatch(from, func(_ uint32, other K) bool { return other > key })
		}
		// Padding ranks after all candidates, of which there are at least k.
		if place += warp.ShuffleXor(t, place, 1); place < k && turn == 0 {
			out.set(int(place), value, position-source.from)
		}
	}
}

func (m *descentMemory[K]) countBatch(from uint32, counts func(j uint32, key K) bool) (n uint32) {
	for j, key := range intrinsic.Load(intrinsic.Cast[[rankBatch]K](&m.keys[from])) {
		if counts(from+uint32(j), key) {
			n++
		}
	}
	return n
}
