package radix

import (
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A tile tells later ones how many keys of a digit it has, in a word with a tag above the count. It stores the word
// twice: with its own count, and then with that of all tiles up to it. The word is all that is passed, so there are no fences.
//
// Odd launches invert the top bit. Thus what the launch before left, and the zeros before the first, read as not stored,
// and nothing is cleared between launches. All launches of a sort have the same number of tiles.
const (
	countBits = 30

	// The tag of a word that has not been stored is 0.
	tagOwn       = 1 << countBits
	tagInclusive = 2 << countBits
)

// A chain is one digit's words, as one tile sees them.
type chain struct {
	word   *uint32 // the tile's own; the one before is digits words back
	tile   int32
	parity uint32 // of the launch, in the top bit
}

// publish stores the tile's own count.
func (c chain) publish(count uint32) {
	tag := uint32(tagOwn)
	if c.tile == 0 {
		tag = tagInclusive
	}
	intrinsic.StoreRelaxed(c.word, (tag|count)^c.parity)
}

// lookBack returns the count of all earlier tiles, and publishes its sum with the tile's own.
// Those tiles have begun, since tiles are given out by tickets, and they publish before they wait.
// No thread of the kernel can panic, so the wait needs no Yield.
func (c chain) lookBack(count uint32) (before uint32) {
	for left, last := c.tile, c.word; left > 0; {
		intrinsic.KeepRolled()
		var words [tuning.SortLookBack]uint32
		for k := range words {
			words[k] = c.parity
			if int32(k) < left {
				words[k] = intrinsic.LoadRelaxed(intrinsic.Advance(last, -(k+1)*digits))
			}
		}
		for k := range words {
			word := words[k] ^ c.parity
			if word < tagOwn {
				break
			}
			before += word % tagOwn
			left, last = left-1, intrinsic.Advance(last, -digits)
			if word >= tagInclusive {
				left = 0
				break
			}
		}
	}
	intrinsic.StoreRelaxed(c.word, (tagInclusive|(before+count))^c.parity)
	return before
}
