package intmath

import "math/bits"

// A SmallDivisor divides by a multiplication and a shift, which a kernel can afford for each element.
// Both operands are below 2^15. The zero value gives 0.
type SmallDivisor struct{ factor, shift uint32 }

// NewSmallDivisor returns the divisor d, which is positive.
func NewSmallDivisor(d int) SmallDivisor {
	shift := uint32(15 + bits.Len(uint(d-1)))
	return SmallDivisor{(1<<shift-1)/uint32(d) + 1, shift}
}

// Divide returns x divided by d, rounded down.
func (d SmallDivisor) Divide(x uint32) uint32 { return x * d.factor >> d.shift }
