package ieee

import "math"

// Package math gives results that differ in the last bit between processors. The
// functions here fuse only where they say so, so every host gives the same bits.
// They are good to about 45 bits, which is ample for the formats up to F32.

const seriesTerms = 12

// series sums the terms of a power series that starts at 1, where term n is the
// one before it times x times ratios[n].
func series(x float64, ratios *[seriesTerms]float64) float64 {
	sum := 1.0
	for n := seriesTerms - 1; n >= 0; n-- {
		sum = math.FMA(x*ratios[n], sum, 1)
	}
	return sum
}

func ratios(of func(n int) (numerator, denominator int)) *[seriesTerms]float64 {
	var all [seriesTerms]float64
	for i := range all {
		numerator, denominator := of(i + 1)
		all[i] = float64(numerator) / float64(denominator)
	}
	return &all
}

var (
	expm1Ratios = ratios(func(n int) (int, int) { return 1, n + 1 })              // of (e^x - 1) / x
	sinRatios   = ratios(func(n int) (int, int) { return -1, 2 * n * (2*n + 1) }) // of sin(x) / x, in x²
	cosRatios   = ratios(func(n int) (int, int) { return -1, 2 * n * (2*n - 1) }) // of cos(x), in x²
	atanhRatios = ratios(func(n int) (int, int) { return 2*n - 1, 2*n + 1 })      // of atanh(x) / x, in x²
)

// Exp2 returns 2 to the power x.
func Exp2(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	const beyondRange = 2000
	x = max(min(x, beyondRange), -beyondRange)
	whole := math.Round(x)
	y := (x - whole) * math.Ln2
	return math.Ldexp(math.FMA(y, series(y, expm1Ratios), 1), int(whole))
}

// Log2 returns the binary logarithm of x.
func Log2(x float64) float64 {
	if x <= 0 || !finite(x) {
		return math.Log(x)
	}
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = m+m, exponent-1
	}
	s := (m - 1) / (m + 1)
	return math.FMA(s*(2*math.Log2E), series(s*s, atanhRatios), float64(exponent))
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	const saturated = 40
	y := 2 * min(math.Abs(x), saturated)
	expm1 := float64(y * series(y, expm1Ratios))
	if y > math.Ln2/2 {
		expm1 = Exp2(float64(y*math.Log2E)) - 1
	}
	return math.Copysign(expm1/(expm1+2), x)
}

// Sin returns the sine of x. Past 2^40 it is only some value from -1 to 1.
func Sin(x float64) float64 { return sinPlusQuarters(x, 0) }

// Cos returns the cosine of x. Past 2^40 it is only some value from -1 to 1.
func Cos(x float64) float64 { return sinPlusQuarters(x, 1) }

// sinPlusQuarters returns the sine of x plus some quarter turns.
func sinPlusQuarters(x float64, quarters int64) float64 {
	const high = 0x1.921fb54442d18p0 // π/2, rounded
	if !finite(x) {
		return math.NaN()
	}
	if math.Abs(x) > 0x1p40 {
		x = math.Mod(x, 2*math.Pi)
	}
	turns := math.Round(x / high)
	if turns != 0 { // which keeps the sign of a zero
		x = math.FMA(-turns, math.Pi/2-high, math.FMA(-turns, high, x))
	}
	quarters += int64(turns)
	sign := float64(1 - quarters&2)
	if quarters&1 == 0 {
		return sign * x * series(x*x, sinRatios)
	}
	return sign * series(x*x, cosRatios)
}
