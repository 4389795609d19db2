package radix

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A pass describes one launch of a scatter kernel.
type pass struct {
	order             keys.Order
	first, n          int // the launch has the elements from first on, of n in all
	place             uint32
	portion, portions uint32 // which launch of the pass this is
	words, wordBytes  uint32 // of a value that is gathered
}

// These stand for V where no value passes through shared memory.
type (
	noValue  struct{}
	gathered struct{} // the values are copied from where they are: see origin
)

// scatterKeys is scatter without values.
//
//purecuda:kernel block=384 minblocks=3 shared=mem unchecked oneentry types=uint8,uint16,uint32,uint64
func scatterKeys[W keys.Word](t gpu.Thread, mem *tileMemory, dst, spare, src *W, c *control, chains *uint32, starts, nextStarts *[digits]int, p pass) {
	scatter(t, mem, buffers[W]{dst, spare, src}, buffers[noValue]{}, c, chains, starts, nextStarts, &p)
}

// scatterPairs is scatter with values: words of type V, or values of any size if V is gathered.
//
//purecuda:kernel block=512 minblocks=2 shared=mem unchecked oneentry
//purecuda:types=uint8:uint32,uint8:gathered,uint16:uint32,uint16:gathered,uint32:uint32,uint32:uint64,uint32:gathered,uint64:uint32,uint64:uint64,uint64:gathered
func scatterPairs[W keys.Word, V any](t gpu.Thread, mem *tileMemory, dst, spare, src *W, dstValues, spareValues, values *V,
	c *control, chains *uint32, starts, nextStarts *[digits]int, p pass,
) {
	scatter(t, mem, buffers[W]{dst, spare, src}, buffers[V]{dstValues, spareValues, values}, c, chains, starts, nextStarts, &p)
}

// scatter sorts a tile by one digit in shared memory, and writes each digit's run behind those of the earlier tiles.
// starts is where each digit's keys go, and nextStarts receives that for the launch that continues the pass.
func scatter[W keys.Word, V any](t gpu.Thread, mem *tileMemory, k buffers[W], v buffers[V], c *control, chains *uint32, starts, nextStarts *[digits]int, p *pass) {
	places := c.places
	if places>>(p.place%maxPlaces)&1 == 0 {
		return
	}
	before, after := passesAround(places, p.place)
	to, from := k.choose(before, after)
	toValues, fromValues := v.choose(before, after)
	_, gathers := any(*new(V)).(gathered)
	valueSize := int(unsafe.Sizeof(*toValues))

	b := tile{t: t, mem: mem, rows: tuning.SortRows(t.BlockDim().X, int(unsafe.Sizeof(*to)), valueSize, gathers)}
	b.begin(c, p)
	items := load(&b, from)
	itemDigits := digitsOf(&items, b.rows, p)
	b.count(&itemDigits)

	// From here on each of the first threads also stands for the digit of its number.
	digit := t.ThreadIndex().X
	link := chain{intrinsic.Advance(chains, int(b.number)*digits+digit), b.number, (uint32(before)*p.portions + p.portion) << 31}
	total, start := b.scanCounts(link)
	ranks := b.rank(&itemDigits)
	putInSlots(&b, &items, ranks.at)
	if digit < digits {
		at := starts[digit]
		at += int(link.lookBack(total))
		mem.offsets[digit] = at - int(start)
		if int(b.number) == t.GridDim().X-1 {
			nextStarts[digit] = at + int(total)
		}
	}
	t.Sync()

	items = sorted[W](&b)
	sortedDigits := digitsOf(&items, b.rows, p)
	store(&b, to, &items, &sortedDigits)
	switch {
	case gathers:
		origins := b.origins(&itemDigits)
		putInSlots(&b, &origins, ranks.atAgain)
		t.Sync()
		b.gather(unsafe.Pointer(toValues), unsafe.Pointer(fromValues), p)
	case valueSize > 0:
		values := load(&b, fromValues)
		putInSlots(&b, &values, ranks.atAgain)
		t.Sync()
		values = sorted[V](&b)
		store(&b, toValues, &values, &sortedDigits)
	}
}
