package histogram

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// All kernels add to counts, which start as zeros.

// countBytes counts each of the 256 values, and only then finds their bins.
//
//purecuda:kernel block=1024 minblocks=1 shared=bytes unchecked oneentry
func countBytes(t gpu.Thread, bytes *tally.Bytes, counts *int64, src *uint8, n int, sign uint64, b Bins) {
	tally.Clear(t, &bytes[0][0], len(bytes)*warp.Size)
	for x := range tally.Elements(t, src, n, tuning.HistogramLoads) {
		tally.AddBytes(t, bytes, x)
	}
	t.Sync()
	if t.ThreadIndex().X >= len(bytes) {
		return
	}
	x := uint8(t.ThreadIndex().X)
	total := bytes.Total(1, 0, uint32(x))
	bin, ok := find[uint64](&b, integer[uint8]{}.value(x, uint8(sign)))
	if !ok {
		bin = ^uint64(0)
	}
	// The last of the lanes that share a bin adds for them all.
	lasts := t.Ballot(bin != warp.ShuffleDown(t, bin, 1)) | 1<<(warp.Size-1)
	sum := tally.SumOfLanes(t, total)
	sum -= warp.Shuffle(t, sum-total, bits.Len32(lasts&(1<<t.Lane()-1)))
	if ok && sum != 0 && lasts>>t.Lane()&1 == 1 {
		gpu.FetchAdd(intrinsic.Advance(counts, int(bin)), int64(sum))
	}
}

// A window is the bins that a block counts in shared memory. The blocks of each row of the grid read all elements,
// and have the next window. A bin has several counters, for different lanes, so that fewer meet in a bank.
type window struct {
	bins   uint32
	copies uint32 // a power of two, up to the size of a warp
}

// countInShared counts in windows.
//
//purecuda:kernel block=1024 minblocks=1 shared=counters unchecked oneentry
//purecuda:types=uint16:int16s,uint32:int32s,uint64:int64s,uint16:binary16,uint16:brain16,uint32:binary32,uint64:binary64
func countInShared[W keys.Word, F format[W]](t gpu.Thread, counters []uint32, counts *int64, src *W, n int, sign uint64, b Bins, w window) {
	var f F
	tally.Clear(t, &counters[0], len(counters))
	first := uint32(t.BlockIndex().Y) * w.bins
	mine := &counters[uint32(t.Lane())&(w.copies-1)]
	for x := range tally.Elements(t, src, n, tuning.HistogramLoads) {
		bin, ok := find[uint32](&b, f.value(x, W(sign)))
		if bin -= first; ok && bin < w.bins {
			gpu.FetchAdd(intrinsic.Advance(mine, int(bin*w.copies)), 1)
		}
	}
	t.Sync()
	for i := range t.BlockStride(int(w.bins)) {
		intrinsic.KeepRolled()
		bin, total := uint32(i), uint32(0)
		for c := range w.copies {
			total += counters[bin*w.copies+(bin*w.copies/warp.Size+c)&(w.copies-1)]
		}
		if total != 0 {
			gpu.FetchAdd(intrinsic.Advance(counts, int(first+bin)), int64(total))
		}
	}
}

// A cache has counters for the bins that a block meets first, among which are the frequent ones.
// A bin can only be in the slot of its remainder.
type cache struct {
	tags   [tuning.HistogramCacheSlots]uint32 // the bin's quotient plus 1, or 0 for a free slot
	counts [tuning.HistogramCacheSlots]uint32
}

// countInGlobal adds each element to counts, unless the cache takes it: atomics on one address wait for each other.
//
//purecuda:kernel block=1024 shared=c unchecked oneentry
//purecuda:types=uint16:int16s,uint32:int32s,uint64:int64s,uint16:binary16,uint16:brain16,uint32:binary32,uint64:binary64
func countInGlobal[W keys.Word, F format[W]](t gpu.Thread, c *cache, counts *int64, src *W, n int, sign uint64, b Bins) {
	const slots = tuning.HistogramCacheSlots
	var f F
	tally.Clear(t, &c.tags[0], 2*slots)
	for x := range tally.Elements(t, src, n, 1) {
		if bin, ok := find[uint64](&b, f.value(x, W(sign))); ok {
			slot, tag := bin%slots, uint32(bin/slots)+1
			if old := intrinsic.AtomicCAS(&c.tags[slot], 0, tag); old == 0 || old == tag {
				gpu.FetchAdd(&c.counts[slot], 1)
			} else {
				gpu.FetchAdd(intrinsic.Advance(counts, int(bin)), 1)
			}
		}
	}
	t.Sync()
	for slot := range t.BlockStride(slots) {
		if tag := c.tags[slot]; tag != 0 {
			gpu.FetchAdd(intrinsic.Advance(counts, int(tag-1)*slots+slot), int64(c.counts[slot]))
		}
	}
}
