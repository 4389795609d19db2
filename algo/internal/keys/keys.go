// Package keys turns numbers into unsigned integers that order as the numbers do. It works on a number's bits,
// so one kernel serves all integers of a size, and one all floats.
package keys

import (
	"math"
	"unsafe"

	"github.com/purecuda/purecuda/half"
)

// A Word holds the bits of a number.
type Word interface {
	uint8 | uint16 | uint32 | uint64
}

// An Order says how to read and order the bits of a number. Its fields have as many bits as the number.
type Order struct {
	Flip     uint64 // the bits to invert: the sign of an integer, and all for a descending order
	Infinity uint64 // the bits of +Inf, or 0 for an integer
}

// OrderOf returns the order of T, which is one of Go's integers or floats or a type of package half.
func OrderOf[T any](descending bool) Order {
	var (
		o    Order
		zero T
	)
	sign := uint64(1) << (8*unsafe.Sizeof(zero) - 1)
	switch any(zero).(type) {
	case int8, int16, int32, int64, int:
		o.Flip = sign
	case half.Float16:
		o.Infinity = 0x7c00
	case half.BFloat16:
		o.Infinity = 0x7f80
	case float32:
		o.Infinity = 0x7f80 << 16
	case float64:
		o.Infinity = 0x7ff0 << 48
	}
	if descending {
		o.Flip ^= sign<<1 - 1
	}
	return o
}

// IsFloat reports whether the keys come from [Float], and not from [Integer].
func (o Order) IsFloat() bool { return o.Infinity != 0 }

// Integer returns the key of an integer.
func Integer[W Word](bits W, o Order) W { return bits ^ W(o.Flip) }

// Float returns the key of a float. As in cmp.Compare, all NaNs are equal and come first, and -0 equals +0.
func Float[W Word](bits W, o Order) W {
	// The middle of W's range, plus or minus the magnitude.
	sign := W(1) << (8*unsafe.Sizeof(bits) - 1)
	key := bits | sign
	if bits >= sign {
		key = -bits
	}
	if isNaN(bits, o) {
		key = 0
	}
	return key ^ W(o.Flip)
}

// Of is [Float] or [Integer], as o says, in a form that Go's compiler inlines. Kernels choose once, outside their loops.
func Of[W Word](bits W, o Order) W {
	if o.Infinity != 0 {
		magnitude, negative := bits<<1>>1, -(bits >> (8*unsafe.Sizeof(bits) - 1))
		bits = (magnitude ^ negative) - negative + ^(^W(0) >> 1)
		if magnitude > W(o.Infinity) {
			bits = 0
		}
	}
	return bits ^ W(o.Flip)
}

func isNaN[W Word](bits W, o Order) bool {
	switch unsafe.Sizeof(bits) {
	case 4:
		x := math.Float32frombits(uint32(bits))
		return x != x
	case 8:
		x := math.Float64frombits(uint64(bits))
		return x != x
	}
	return bits<<1 > W(o.Infinity)<<1
}
