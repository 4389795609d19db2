package radix

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

const (
	digitBits = 8
	digits    = 1 << digitBits
	maxPlaces = 8
)

func isFloat[W keys.Word](order keys.Order) bool { return unsafe.Sizeof(W(0)) > 1 && order.IsFloat() }

// rowDigits are the digits of a thread's keys, four to a register.
type rowDigits [(maxRows + 3) / 4]uint32

func (d *rowDigits) at(row int) uint32 { return intrinsic.Permute(d[row/4], 0, 0x4440+uint32(row%4)) }

// atAgain is at in other instructions: see [rowRanks.atAgain].
func (d *rowDigits) atAgain(row int) uint32 { return d.from(row) % digits }

// from is at, with other bits above the digit.
func (d *rowDigits) from(row int) uint32 { return d[row/4] >> (row % 4 * digitBits) }

// fillFrom gives the rows from first on the last digit.
func (d *rowDigits) fillFrom(first int32, rows int) {
	for i := range (rows + 3) / 4 {
		d[i] |= ^uint32(0) << (uint32(max(first-int32(4*i), 0)) * digitBits)
	}
}

// digitsOf returns the digits at the pass's place. Integers and floats differ only here, so they share a kernel.
func digitsOf[W keys.Word](items *[maxRows]W, rows int, p *pass) (d rowDigits) {
	if isFloat[W](p.order) {
		d = pickDigits(items, rows, p.place, func(x W) W { return keys.Float(x, keys.Order{Infinity: p.order.Infinity}) })
	} else {
		d = pickDigits(items, rows, p.place, func(x W) W { return x })
	}
	flip := uint32(uint8(p.order.Flip>>(p.place%maxPlaces*digitBits))) * 0x01010101
	for i := range (rows + 3) / 4 {
		d[i] ^= flip
	}
	return d
}

func pickDigits[W keys.Word](items *[maxRows]W, rows int, place uint32, key func(W) W) (d rowDigits) {
	half := func(row int) uint32 { // the 32 bits that have the place
		if unsafe.Sizeof(W(0)) == 8 {
			return uint32(uint64(key(items[row])) >> (place & 4 * digitBits))
		}
		return uint32(key(items[row]))
	}
	two := func(row int) uint32 { return intrinsic.Permute(half(row), half(row+1), place%4*0x11+0x40) }
	for i := range (rows + 3) / 4 {
		d[i] = intrinsic.Permute(two(4*i), two(4*i+2), 0x5410)
	}
	return d
}
