package gpu

import "math/bits"

// divisor is Divisor in ptx/divisor.cuh.
type divisor struct {
	value, magic   uint64
	magic32, shift uint32
}

// newDivisor returns the constants that divide by d, which is positive: 2^(63+shift) / d, rounded up.
func newDivisor(d int) divisor {
	shift := bits.Len(uint(d - 1))
	magic := uint64(1 << 63)
	if d&(d-1) != 0 {
		magic, _ = bits.Div64(1<<(shift-1), 0, uint64(d))
		magic++
	}
	return divisor{uint64(d), magic, uint32((magic-1)>>32 + 1), uint32(shift)}
}

// smallDivisor is SmallDivisor in ptx/divisor.cuh.
type smallDivisor struct{ value, magic uint32 }

func newSmallDivisor(d int) smallDivisor { return smallDivisor{uint32(d), (1<<31-1)/uint32(d) + 1} }

// alignment returns the largest power of two, up to most, that divides x. To get the alignment that
// several numbers share, pass their bitwise or.
func alignment(x, most int) int {
	x |= most
	return x & -x
}

// log2 returns the logarithm of n, rounded down.
func log2(n int) int { return bits.Len(uint(n)) - 1 }
