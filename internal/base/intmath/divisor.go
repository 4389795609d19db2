package intmath

import "math/bits"

// A SmallDivisor divides by one multiplication, which a kernel can afford for each element.
// Both operands are below 2^15. The zero value gives 0.
type SmallDivisor uint32

// NewSmallDivisor returns the divisor d, which is positive.
func NewSmallDivisor(d int) SmallDivisor { return SmallDivisor((1<<31-1)/uint32(d) + 1) }

// Divide returns x divided by d, rounded down.
func (d SmallDivisor) Divide(x uint32) uint32 {
	quotient, _ := bits.Mul32(2*x, uint32(d))
	return quotient
}
