package radix

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

const (
	maxWarps = 32
	maxRows  = tuning.SortMaxRows
)

// tileMemory is a block's shared memory.
type tileMemory struct {
	slots   [tuning.SortTileBytes / 8]uint64 // first the counters, then the keys in their new order, and then the values
	offsets [digits]int                      // what to add to a key's rank for its index in the output
	sums    [digits / warp.Size]uint32
	ticket  uint32
}

// counters returns how many of each warp's keys have a digit, and later the rank of the next such key.
func (m *tileMemory) counters() *[maxWarps][digits]uint32 {
	return intrinsic.Cast[[maxWarps][digits]uint32](&m.slots)
}

// A tile is a block's elements, as one of its threads sees them. An element's rank is its index in the sorted tile.
//
// Each warp loads a contiguous part, in rows of 32, so that ranking row after row is stable. The sorted tile is
// stored in rows of the whole block. With two warps of four lanes, and two rows:
//
//	load    | t0 t1 t2 t3 | t0 t1 t2 t3 | t4 t5 t6 t7 | t4 t5 t6 t7 |
//	store   | t0 t1 t2 t3   t4 t5 t6 t7 | t0 t1 t2 t3   t4 t5 t6 t7 |
type tile struct {
	t      gpu.Thread
	mem    *tileMemory
	rows   int // a constant
	number int32
	first  int   // the index of its first element
	length int32 // less than its size at the end of the input, and 0 past that
}

func (b *tile) threads() int { return b.t.BlockDim().X }

func (b *tile) size() int { return b.threads() * b.rows }

// own returns the index in the tile of the first element that this thread loads.
func (b *tile) own() int32 { return int32(b.t.Warp()*b.rows*warp.Size + b.t.Lane()) }

// begin takes the launch's next tile. That is not the block's own index, since blocks may start in any order.
func (b *tile) begin(c *control, p *pass) {
	if b.t.ThreadIndex().X == 0 {
		ticket := gpu.FetchAdd(&c.ticket, 1)
		if int(ticket) == b.t.GridDim().X-1 {
			gpu.FetchAdd(&c.ticket, ^ticket) // back to 0
		}
		b.mem.ticket = ticket
	}
	b.t.Sync()
	ticket := b.mem.ticket
	b.number, b.first = int32(ticket), p.first+int(ticket)*b.size()
	b.length = int32(max(min(p.n-b.first, b.size()), 0))
}

func load[T any](b *tile, from *T) (items [maxRows]T) {
	from = intrinsic.Advance(from, b.first+int(b.own()))
	for row := range b.rows {
		if int32(row*warp.Size) < b.length-b.own() {
			items[row] = *intrinsic.Advance(from, row*warp.Size)
		}
	}
	return items
}

// count counts each warp's digits. What is past the tile's length gets the last digit, and so the last ranks.
// That spoils the digit's total, but no element comes after it.
func (b *tile) count(d *rowDigits) {
	if b.length < int32(b.size()) {
		d.fillFrom(max(b.length-b.own()+warp.Size-1, 0)/warp.Size, b.rows)
	}
	const perLane = digits / warp.Size
	counters := &b.mem.counters()[b.t.Warp()]
	intrinsic.Store(intrinsic.Cast[[perLane]uint32](&counters[b.t.Lane()*perLane]), [perLane]uint32{})
	b.t.SyncWarp()
	for row := range b.rows {
		gpu.FetchAdd(&counters[d.at(row)], 1)
	}
	b.t.Sync()
}

// scanCounts turns each count into the rank of the first of those keys. A thread that stands for a digit
// publishes its total, and gets that and its first rank.
func (b *tile) scanCounts(link chain) (total, start uint32) {
	t, mem, digit := b.t, b.mem, b.t.ThreadIndex().X
	if digit < digits {
		for w := range b.threads() / warp.Size {
			total += mem.counters()[w][digit]
		}
		link.publish(total)
		if start = tally.SumOfLanes(t, total); t.Lane() == warp.Size-1 {
			mem.sums[t.Warp()] = start
		}
	}
	t.Sync()
	if digit < digits {
		start -= total
		for w, sum := range intrinsic.Load(&mem.sums) {
			if w < t.Warp() {
				start += sum
			}
		}
		next := start
		for w := range b.threads() / warp.Size {
			next, mem.counters()[w][digit] = next+mem.counters()[w][digit], next
		}
	}
	t.Sync()
	return total, start
}

// rowRanks are the ranks of a thread's elements, two to a register.
type rowRanks [(maxRows + 1) / 2]uint32

func (r *rowRanks) at(row int) uint32 {
	return intrinsic.Permute(r[row/2], 0, 0x4410+uint32(row%2)*0x22)
}

// atAgain is at in other instructions, so that the compiler does not hold each result in a register until its second use.
func (r *rowRanks) atAgain(row int) uint32 { return r[row/2] >> (row % 2 * 16) & 0xffff }

// rank returns the ranks. The lanes that share a digit take the next ranks in order, and the last counts them all.
func (b *tile) rank(d *rowDigits) (ranks rowRanks) {
	below := uint32(1)<<b.t.Lane() - 1
	above := ^below << 1
	for row := range b.rows {
		counter := &b.mem.counters()[b.t.Warp()][d.atAgain(row)]
		peers := warp.Match(b.t, d.from(row), digitBits)
		r := *counter + uint32(bits.OnesCount32(peers&below))
		b.t.SyncWarp()
		if peers&above == 0 {
			*counter = r + 1
		}
		b.t.SyncWarp()
		ranks[row/2] |= r << (row % 2 * 16)
	}
	return ranks
}

func slot[T any](b *tile, rank uint32) *T {
	return intrinsic.Advance(intrinsic.Cast[T](&b.mem.slots), int(rank))
}

// putInSlots puts the elements in their slots, once the block is done with what those held.
func putInSlots[T any](b *tile, items *[maxRows]T, rank func(row int) uint32) {
	b.t.Sync()
	for row := range b.rows {
		*slot[T](b, rank(row)) = items[row]
	}
}

// sorted returns the elements that this thread stores.
func sorted[T any](b *tile) (items [maxRows]T) {
	first := slot[T](b, uint32(b.t.ThreadIndex().X))
	for row := range b.rows {
		items[row] = *intrinsic.Advance(first, row*b.threads())
	}
	return items
}

func store[T any](b *tile, to *T, items *[maxRows]T, d *rowDigits) {
	to = intrinsic.Advance(to, b.t.ThreadIndex().X)
	for row := range b.rows {
		if offset := b.mem.offsets[d.at(row)]; int32(row*b.threads()) < b.length-int32(b.t.ThreadIndex().X) {
			*intrinsic.Advance(intrinsic.Advance(to, offset), row*b.threads()) = items[row]
		}
	}
}
