package gpu

import (
	"math"
	"math/bits"
)

func sin(x float32) float32 {
	r, quadrant := reduceAngle(abs(x))
	return flipSign(sinInQuadrant(r, quadrant), x)
}

func cos(x float32) float32 {
	r, quadrant := reduceAngle(abs(x))
	return sinInQuadrant(r, quadrant+1)
}

// sinInQuadrant returns the sine of r + quadrant*Pi/2, for |r| up to about Pi/4.
func sinInQuadrant(r float32, quadrant uint32) float32 {
	square := r * r
	y := FMA(polynomial(square, -0.00019582524, 0.00833272282, -0.166666642)*square, r, r)
	if quadrant&1 != 0 {
		y = polynomial(square, 2.44566345e-05, -0.0013887533, 0.0416666493, -0.5, 1)
	}
	return math.Float32frombits(math.Float32bits(y) ^ quadrant>>1<<31)
}

// reduceAngle returns x, which is not negative, as r + quadrant*Pi/2, modulo 2*Pi.
func reduceAngle(x float32) (r float32, quadrant uint32) {
	if x >= 1<<16 {
		return reduceLargeAngle(x)
	}
	rounded := FMA(x, 2/math.Pi, rounder)
	k := rounder - rounded
	// Pi/2 in three parts.
	return FMA(k, -0x1.ee59dap-50, FMA(k, -0x1.777a5cp-25, FMA(k, 0x1.921fb6p0, x))), math.Float32bits(rounded)
}

// reduceLargeAngle is Payne and Hanek's method: of the bits of 2/Pi, it multiplies x by only those that
// matter to the product modulo 4.
func reduceLargeAngle(x float32) (r float32, quadrant uint32) {
	if x == infinity() {
		return nan(), 0
	}
	const w0, w1, w2, w3 = 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561 // 2/Pi
	encoded := math.Float32bits(x)
	mantissa, shift := uint64(encoded&(1<<23-1)|1<<23), 280-encoded>>23
	var a, b, c uint64
	switch shift / 64 {
	case 0:
		a, b, c = w1, w2, w3
	case 1:
		a, b, c = w0, w1, w2
	default:
		a, b, c = 0, w0, w1
	}
	shift %= 64
	carry, _ := bits.Mul64(mantissa, c>>shift|b<<(64-shift))
	quarters := mantissa*(b>>shift|a<<(64-shift)) + carry // with 62 bits of fraction
	return float32(float64(int64(quarters<<2)) * (math.Pi / 2 / (1 << 64))), uint32((quarters + 1<<61) >> 62)
}
