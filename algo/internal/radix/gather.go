package radix

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// An origin takes a value's place in shared memory, so that one kernel serves values of any size.
// It has the value's index in the tile, above its key's digit.
type origin uint32

// origins returns those of the elements that this thread has loaded.
func (b *tile) origins(d *rowDigits) (origins [maxRows]origin) {
	for row := range b.rows {
		origins[row] = origin(uint32(b.own()+int32(row*warp.Size))<<digitBits | d.at(row))
	}
	return origins
}

// gather copies the tile's values from the input to the output, given their origins in sorted order.
func (b *tile) gather(to, from unsafe.Pointer, p *pass) {
	switch p.wordBytes {
	case 16:
		gatherWords(b, (*intrinsic.Vector)(to), (*intrinsic.Vector)(from), p.words)
	case 8:
		gatherWords(b, (*uint64)(to), (*uint64)(from), p.words)
	case 4:
		gatherWords(b, (*uint32)(to), (*uint32)(from), p.words)
	case 2:
		gatherWords(b, (*uint16)(to), (*uint16)(from), p.words)
	default:
		gatherWords(b, (*uint8)(to), (*uint8)(from), p.words)
	}
}

// gatherWords has neighbouring threads write neighbouring words, of which a value has that many.
func gatherWords[T any](b *tile, to, from *T, words uint32) {
	intrinsic.Assume(words > 0)
	thread, threads, length := uint32(b.t.ThreadIndex().X), uint32(b.threads()), uint32(b.length)
	for rank, word := thread/words, thread%words; rank < length; {
		intrinsic.KeepRolled()
		var (
			loaded [tuning.SortGatherLoads]T
			at     [tuning.SortGatherLoads]int
		)
		for k := range loaded {
			if at[k] = -1; rank < length {
				o := *slot[origin](b, rank)
				loaded[k] = intrinsic.Load(intrinsic.Advance(from, (b.first+int(o>>digitBits))*int(words)+int(word)))
				at[k] = (b.mem.offsets[uint8(o)]+int(rank))*int(words) + int(word)
			}
			if rank, word = rank+threads/words, word+threads%words; word >= words {
				rank, word = rank+1, word-words
			}
		}
		for k := range loaded {
			if at[k] >= 0 {
				intrinsic.Store(intrinsic.Advance(to, at[k]), loaded[k])
			}
		}
	}
}
