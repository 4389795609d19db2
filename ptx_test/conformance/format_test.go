package conformance

import "math"

// A format is a binary floating-point format, by the widths of its fields.
type format struct{ exponent, fraction int }

var (
	binary16 = format{5, 10}
	bfloat16 = format{8, 7}
	binary32 = format{8, 23}
	binary64 = format{11, 52}
	formats  = []format{binary16, bfloat16, binary32, binary64}
)

func (f format) bits() int        { return 1 + f.exponent + f.fraction }
func (f format) bias() int        { return 1<<(f.exponent-1) - 1 }
func (f format) sign() uint64     { return 1 << (f.exponent + f.fraction) }
func (f format) infinity() uint64 { return (1<<f.exponent - 1) << f.fraction }

// value is the number that v encodes.
func (f format) value(v uint64) float64 {
	if v&f.sign() != 0 {
		return -f.value(v &^ f.sign())
	}
	switch {
	case v > f.infinity():
		return math.NaN()
	case v == f.infinity():
		return math.Inf(1)
	}
	exponent := max(int(v>>f.fraction), 1)
	return math.Ldexp(float64(v-uint64(exponent-1)<<f.fraction), exponent-f.bias()-f.fraction)
}

// truncate encodes a finite x, rounded towards zero; one too large becomes infinity.
func (f format) truncate(x float64) uint64 {
	switch {
	case x < 0:
		return f.sign() | f.truncate(-x)
	case x == 0:
		return 0
	}
	exponent := max(math.Ilogb(x)+f.bias(), 1)
	significand := uint64(math.Ldexp(x, f.bias()+f.fraction-exponent))
	return min(uint64(exponent-1)<<f.fraction+significand, f.infinity())
}

// distance is how many representable numbers apart a and b are.
func (f format) distance(a, b uint64) uint64 {
	x, y := a&^f.sign(), b&^f.sign()
	if (a^b)&f.sign() != 0 {
		return x + y
	}
	return max(x, y) - min(x, y)
}

// spacing is the gap between v and the next number away from zero.
func (f format) spacing(v uint64) float64 {
	return math.Ldexp(1, max(int(v&^f.sign()>>f.fraction), 1)-f.bias()-f.fraction)
}
