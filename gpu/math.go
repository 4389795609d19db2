package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// The functions of package math work in kernels, but in float64, which most GPUs do slowly. Those here compute in
// float32 on a GPU; on the CPU they round package math's result.

// FMA returns x*y + z, rounded once.
func FMA(x, y, z float32) float32 { return intrinsic.FMA(x, y, z) }

// Sqrt returns the square root of x, correctly rounded.
func Sqrt(x float32) float32 { return intrinsic.Sqrt(x) }

// Rsqrt returns 1/Sqrt(x), within 2 ulp.
func Rsqrt(x float32) float32 { return intrinsic.Rsqrt(x) }

// Exp returns e**x, within 4 ulp. Here and below, special cases are as in package math.
func Exp(x float32) float32 {
	if intrinsic.OnDevice() {
		return exp(x)
	}
	return float32(math.Exp(float64(x)))
}

// Log returns the natural logarithm of x, within 2 ulp.
func Log(x float32) float32 {
	if intrinsic.OnDevice() {
		return log(x)
	}
	return float32(math.Log(float64(x)))
}

// Pow returns x**y, within 8 ulp.
func Pow(x, y float32) float32 {
	if intrinsic.OnDevice() {
		return pow(x, y)
	}
	return float32(math.Pow(float64(x), float64(y)))
}

// Sin returns the sine of any x, within 2 ulp.
func Sin(x float32) float32 {
	if intrinsic.OnDevice() {
		return sin(x)
	}
	return float32(math.Sin(float64(x)))
}

// Cos returns the cosine of any x, within 2 ulp.
func Cos(x float32) float32 {
	if intrinsic.OnDevice() {
		return cos(x)
	}
	return float32(math.Cos(float64(x)))
}

// Tanh returns the hyperbolic tangent of x, within 3 ulp.
func Tanh(x float32) float32 {
	if intrinsic.OnDevice() {
		return tanh(x)
	}
	return float32(math.Tanh(float64(x)))
}

// Erf returns the error function of x, within 2 ulp.
func Erf(x float32) float32 {
	if intrinsic.OnDevice() {
		return erf(x)
	}
	return float32(math.Erf(float64(x)))
}
