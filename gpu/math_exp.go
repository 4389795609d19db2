package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// This file and math_trig.go hold what a GPU runs. Each polynomial interpolates its function at the Chebyshev nodes
// of the range that its comment gives.

const (
	signBit      = 1 << 31
	infinityBits = 0x7f800000
	// Adding rounder to a small number rounds that to a whole one, which the low bits of the sum then hold.
	rounder = 0x1.8p23
	// The high parts of these are float32s.
	log2eHigh, log2eLow = 0x1.715476p0, math.Log2E - log2eHigh
	ln2High, ln2Low     = 0x1.62e4p-1, math.Ln2 - ln2High // a product with an exponent is exact
)

func infinity() float32 { return math.Float32frombits(infinityBits) }
func nan() float32      { return math.Float32frombits(0x7fc00000) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signBit) }

// flipSign returns x, negated if sign is negative.
func flipSign(x, sign float32) float32 {
	return math.Float32frombits(math.Float32bits(x) ^ math.Float32bits(sign)&signBit)
}

// polynomial takes the coefficient of the highest power first.
func polynomial(x, highest float32, rest ...float32) float32 {
	sum := highest
	for _, c := range rest {
		sum = FMA(sum, x, c)
	}
	return sum
}

func exp(x float32) float32 {
	if x < -105 {
		x = -105
	}
	if x > 89 {
		x = 89
	}
	f, scale := reduceExp(x)
	return intrinsic.Exp2(f) * scale * scale
}

// reduceExp returns e**x as 2**f * scale * scale, with |f| about 1 at most. One factor could leave float32's range.
func reduceExp(x float32) (f, scale float32) {
	rounded := FMA(x, log2eHigh/2, rounder)
	f = FMA(x, log2eLow, FMA(x, log2eHigh, FMA(rounded, -2, 2*rounder)))
	return f, math.Float32frombits(math.Float32bits(rounded)<<23 + 127<<23)
}

// reduceLog returns a positive, finite x as m * 2**k, with m between sqrt(1/2) and sqrt(2).
func reduceLog(x float32) (m, k float32) {
	if x < 0x1p-126 {
		x, k = x*0x1p23, -23
	}
	const sqrtHalfBits = 0x3f3504f3
	bits := int32(math.Float32bits(x))
	exponent := (bits - sqrtHalfBits) >> 23
	return math.Float32frombits(uint32(bits - exponent<<23)), k + float32(exponent)
}

func log(x float32) float32 {
	m, k := reduceLog(x)
	u := m - 1
	// (log(1+u) - u) / u², over the range of u.
	p := polynomial(u, -0.0767364129, 0.127226725, -0.13127555, 0.142048553, -0.166266456, 0.200012341, -0.250007808, 0.333333313, -0.49999997)
	y := FMA(k, math.Ln2, FMA(p*u, u, u))
	if math.Float32bits(x)-1 >= infinityBits-1 { // not positive and finite
		switch {
		case x == 0:
			return -infinity()
		case x > 0:
			return x
		}
		return nan()
	}
	return y
}

// preciseLog returns the logarithm of a positive, finite x as a sum, good to about 30 bits.
func preciseLog(x float32) (high, low float32) {
	m, k := reduceLog(x)
	// log(m) is 2z + 2z³/3 + ..., with z = (m-1)/(m+1).
	u := m - 1
	inverse := 1 / (m + 1)
	z := float32(u * inverse)
	zLow := FMA(-z, u, FMA(z, -2, u)) * inverse
	square := float32(z * z)
	tail := float32(polynomial(square, 0.23049964, 0.285621971, 0.400000155, 2.0/3) * square) // z² up to 0.0295
	high, low = orderedSum(k*ln2High, 2*z)
	low += FMA(k, ln2Low, FMA(2*zLow, square, 2*zLow))
	sum := FMA(tail, z, high)
	return orderedSum(sum, low+FMA(tail, z, high-sum))
}

// orderedSum returns a+b and what rounding took from that. a is 0 or no smaller than b.
func orderedSum(a, b float32) (sum, lost float32) {
	sum = a + b
	return sum, b - (sum - a)
}

func pow(x, y float32) float32 {
	size := abs(x)
	high, low := preciseLog(size)
	power := float32(y * high)
	f, scale := reduceExp(power)
	result := intrinsic.Exp2(FMA(FMA(y, low, FMA(y, high, -power)), math.Log2E, f)) * scale * scale
	if size == 0 || size == infinity() {
		power = (size - 1) * y * infinity()
	}
	if power < -105 {
		result = 0
	} else if power > 89 {
		result = infinity()
	}

	large := abs(y) >= 1<<24
	whole := large || float32(int32(y)) == y
	switch {
	case y == 0 || x == 1 || x == -1 && large:
		return 1
	case !(size >= 0 && abs(y) >= 0) || x < 0 && size != infinity() && !whole:
		return nan()
	case whole && !large && int32(y)&1 != 0:
		return flipSign(result, x)
	}
	return result
}

func tanh(x float32) float32 {
	size := abs(x)
	if size >= 0.625 {
		return flipSign(FMA(-2, 1/(intrinsic.Exp2(size*(2*math.Log2E))+1), 1), x)
	}
	// (tanh(x)/x - 1) / x², below 0.625.
	square := size * size
	p := polynomial(square, -0.00609671418, 0.0209971797, -0.0538509078, 0.133327693, -0.333333284)
	return flipSign(FMA(p*square, size, size), x)
}

func erf(x float32) float32 {
	if size := abs(x); size >= 1 {
		// log2(1 - erf(x)), from 1 to 4, where erf rounds to 1.
		p := polynomial(min(size, 4)-1, 2.36191022e-06, -4.75524284e-05, 0.000462008029, -0.0029637299, 0.0145392036,
			-0.0599811152, -1.21634305, -3.8072257, -2.66841674)
		return flipSign(1-intrinsic.Exp2(p), x)
	}
	// erf(x)/x - 1, below 1.
	p := polynomial(x*x, 7.87587487e-05, -0.00080168643, 0.00518908724, -0.0268542115, 0.112835944, -0.37612626, 0.128379166)
	return FMA(p, x, x)
}
