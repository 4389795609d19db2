package gpu

import "math/bits"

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

// newSmallDivisor returns the constants that divide by d, for dividends up to 2^31 / d.
func newSmallDivisor(d int) smallDivisor { return smallDivisor{uint32(d), (1<<31-1)/uint32(d) + 1} }
