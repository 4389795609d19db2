package radix

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/keys"
)

// A survey is what comparing each key with the one before it shows.
type survey struct {
	differences  uint64 // has the highest bit that is not the same in all, and none above that
	rises, falls bool
}

// shift returns the lowest bit of the digit that has the highest differences.
func (v survey) shift() uint { return uint(max(bits.Len64(v.differences)-digitBits, 0)) }

func surveyRun[W keys.Word](run []W, order keys.Order) survey {
	first, last := keys.Of(run[0], order), keys.Of(run[len(run)-1], order)
	direction := order
	if last < first {
		direction.Flip = ^order.Flip
	}
	if isSorted(run, direction) { // all other keys lie between those two
		return survey{uint64(first ^ last), first < last, first > last}
	}
	var differences W
	for _, x := range run {
		differences |= keys.Of(x, order) ^ first
	}
	return survey{uint64(differences), true, true}
}

func isSorted[W keys.Word](run []W, order keys.Order) bool {
	last, flip, i := W(0), W(order.Flip), 0
	if !order.IsFloat() {
		for ; i < len(run)-3; i += 4 {
			a, b, c, d := run[i]^flip, run[i+1]^flip, run[i+2]^flip, run[i+3]^flip
			if a < last || b < a || c < b || d < c {
				return false
			}
			last = d
		}
	}
	for _, x := range run[i:] {
		key := keys.Of(x, order)
		if key < last {
			return false
		}
		last = key
	}
	return true
}
