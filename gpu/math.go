package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// FMA returns x*y + z, rounded once.
func FMA(x, y, z float32) float32 { return intrinsic.FMA(x, y, z) }

// Sqrt returns the square root of x, correctly rounded.
func Sqrt(x float32) float32 { return intrinsic.Sqrt(x) }

// Rsqrt returns 1/Sqrt(x), within 2 ulp.
func Rsqrt(x float32) float32 { return intrinsic.Rsqrt(x) }

// Exp returns e**x, within 3 ulp. Here and below, special cases are as in package math.
func Exp(x float32) float32 {
	if !intrinsic.OnDevice() {
		return float32(math.Exp(float64(x)))
	}
	if x < -104 {
		x = -104
	}
	if x > 89 {
		x = 89
	}
	// e**x is 2**k * 2**f, with k whole and f small. Adding rounder rounds to a whole number, which the low bits then hold.
	const log2eHigh, rounder = float32(0x1.715476p0), 0x1.8p23
	shifted := FMA(x, log2eHigh*0.5, rounder)
	half := shifted - rounder // k/2: 2**k itself may be out of range
	f := FMA(x, math.Log2E-0x1.715476p0, FMA(x, log2eHigh, -2*half))
	scale := math.Float32frombits(math.Float32bits(shifted)<<23 + 127<<23)
	return float32(float32(intrinsic.Exp2(f)*scale) * scale)
}
