package conformance

import (
	"math"
	"math/rand/v2"
)

// numbered gives each element its place among the warp's registers, counting from 1.
type numbered struct{}

func (numbered) elements(*rand.Rand, matrixForm, int) func() uint64 {
	var n uint64
	return func() uint64 { n++; return n }
}

// A draw gives one element.
type draw func(r *rand.Rand) uint64

// A product gives the draws for A, B and C, from the formats of the factors and of the sum.
type product func(factor, sum format) [3]draw

var elementFormats = map[string]format{
	"e4m3": {4, 3}, "e5m2": {5, 2}, "f16": binary16, "bf16": bfloat16, "tf32": binary32, "f32": binary32, "f64": binary64,
}

func (p product) elements(r *rand.Rand, f matrixForm, operand int) func() uint64 {
	var next draw
	switch {
	case operand < 3:
		next = p(elementFormats[[]string{f.a.typ, f.b.typ, f.a.typ}[operand]], elementFormats[f.c.typ])[operand]
	case f.e.typ == "singles":
		next = among(0b0100, 0b1110)
	case f.e.typ == "any pairs":
		next = among(0b0100, 0b0001, 0b0010, 0b0011, 0b0110, 0b0111, 0b1011, 0b1110)
	default:
		next = among(0b0100, 0b1000, 0b1100, 0b1001, 0b1101, 0b1110)
	}
	return func() uint64 { return next(r) }
}

func among(values ...uint64) draw { return oneOf(64, values...).random }

// sized draws numbers of either sign with exponents from low to high, or as near as f has them.
func sized(f format, low, high int) draw {
	clamp := func(e int) int { return min(max(e, 1-f.bias()-f.fraction), f.bias()) }
	low, high = clamp(low), clamp(high)
	return func(r *rand.Rand) uint64 {
		exponent := low + int(r.Uint64()%uint64(high-low+1))
		return f.truncate(math.Ldexp(float64(r.Uint64()>>12|1<<52), exponent-52)) | r.Uint64()&f.sign()
	}
}

// or takes one element in n from another draw.
func (d draw) or(n uint64, other draw) draw {
	return func(r *rand.Rand) uint64 {
		if r.Uint64()%n == 0 {
			return other(r)
		}
		return d(r)
	}
}

func (d draw) without(bits uint64) draw { return func(r *rand.Rand) uint64 { return d(r) &^ bits } }

func zeros(f format) draw { return among(0, f.sign()) }

func factors(ab, c draw) [3]draw { return [3]draw{ab, ab, c} }

// floatSamples show how a tensor core rounds. A form that differs from another only in layout takes the first few.
var floatSamples = []sample{
	// Small whole numbers, whose sums are exact.
	product(func(f, s format) [3]draw {
		whole := func(f format) draw { return sized(f, 0, 1).without(1<<(f.fraction-1) - 1) }
		return factors(whole(f), whole(s))
	}),
	// Terms of many sizes, so that the small ones lose bits.
	product(func(f, s format) [3]draw { return factors(sized(f, -7, 6), sized(s, -12, 12)) }),
	// Infinities, NaNs and other edge values.
	product(func(f, s format) [3]draw {
		return factors(sized(f, -1, 1).or(10, among(float(f).edges...)), sized(s, -1, 1).or(3, among(float(s).edges...)))
	}),
	// Terms of one size, which cancel.
	product(func(f, s format) [3]draw { return factors(sized(f, -1, 1), sized(s, -1, 1).or(2, zeros(s))) }),
	// Few terms.
	product(func(f, s format) [3]draw { return factors(zeros(f).or(3, sized(f, -7, 6)), sized(s, -20, 4)) }),
	// Terms of one size and sign, which carry.
	product(func(f, s format) [3]draw {
		return factors(sized(f, 0, 0).without(f.sign()), sized(s, 0, 4).without(s.sign()))
	}),
	// Subnormal factors of normal products.
	product(func(f, s format) [3]draw {
		return [3]draw{sized(f, -f.bias()-f.fraction, 1-f.bias()), sized(f, f.bias()-6, f.bias()), sized(s, -20, -5)}
	}),
	// Subnormal sums.
	product(func(f, s format) [3]draw {
		low := max(-s.bias()/2, -f.bias())
		return factors(sized(f, low-7, low), zeros(s).or(2, sized(s, 2*low-s.fraction, 2*low+1)))
	}),
	// Products below the least subnormal.
	product(func(f, s format) [3]draw {
		least := 1 - s.bias() - s.fraction
		return factors(sized(f, least/2-7, least/2+1), zeros(s).or(4, sized(s, least, least+3)))
	}),
	// Sums that overflow, or whose terms do.
	product(func(f, s format) [3]draw {
		return factors(sized(f, s.bias()/2-3, s.bias()/2+1), sized(s, s.bias()-2, s.bias()))
	}),
	// Negative zeros.
	product(func(f, s format) [3]draw {
		return [3]draw{among(f.sign()).or(24, among(0)), sized(f, -1, 1).without(f.sign()), among(s.sign()).or(4, among(0))}
	}),
	// Powers of two, which tie.
	product(func(f, s format) [3]draw {
		return factors(zeros(f).or(2, sized(f, -s.fraction/2-3, -s.fraction/2+1).without(1<<f.fraction-1)), sized(s, -1, 1))
	}),
	// Zeros times large numbers, beside small terms.
	product(func(f, s format) [3]draw {
		small := sized(f, -12, -8)
		return [3]draw{zeros(f).or(4, small), small.or(6, sized(f, f.bias()-2, f.bias())), sized(s, -24, -16)}
	}),
	// Large terms that cancel exactly, beside small ones.
	product(func(f, s format) [3]draw {
		unit := func(f format) draw { return among(f.truncate(1), f.truncate(-1), 0) }
		return factors(unit(f).or(12, sized(f, -24, -10)), unit(s).or(4, sized(s, -30, -20)))
	}),
	product(func(format, format) [3]draw { return factors((*rand.Rand).Uint64, (*rand.Rand).Uint64) }),
}

// belowSubnormals has products of 2^-148, and negative ones so much smaller that some are dropped.
var belowSubnormals = product(func(f, _ format) [3]draw {
	tiny := func(r *rand.Rand) uint64 { return f.truncate(-math.Ldexp(1, -82-int(r.Uint64()%5))) }
	return [3]draw{among(f.truncate(0x1p-74)).or(5, tiny), among(f.truncate(0x1p-74), f.truncate(0x1p-75)), among(0)}
})

// integerSamples are sums near the limits of an int32, which wrap or saturate, and then any at all.
var integerSamples = []sample{
	product(func(format, format) [3]draw {
		return factors((*rand.Rand).Uint64, func(r *rand.Rand) uint64 { return uint64(1<<31 + int64(r.Uint64())>>(46+r.Uint64()%14)) })
	}),
	product(func(format, format) [3]draw { return factors((*rand.Rand).Uint64, (*rand.Rand).Uint64) }),
}
