package intrinsic

import "math"

// Sqrt is sqrt.rn.f32.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Rsqrt is rsqrt.approx.f32.
func Rsqrt(x float32) float32 { return float32(1 / math.Sqrt(float64(x))) }

// Exp2 is ex2.approx.ftz.f32.
func Exp2(x float32) float32 {
	if x < -126 {
		return 0
	}
	return float32(math.Exp2(float64(x)))
}

// MaxNumber is max.f32: the larger, or if one is NaN the other. Of two zeros it gives either.
func MaxNumber(x, y float32) float32 {
	if x < y || x != x {
		return y
	}
	return x
}

// FMA is fma.rn.f32.
func FMA(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z) // both exact
	sum := product + addend
	// Rounding twice can go wrong, unless the first rounding is to odd. lost is the exact error of the sum.
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if bits := math.Float64bits(sum); bits&1 == 0 && (lost > 0 || lost < 0) {
		if (lost > 0) == (sum > 0) {
			return float32(math.Float64frombits(bits + 1))
		}
		return float32(math.Float64frombits(bits - 1))
	}
	return float32(sum)
}
