package language

import (
	"cmp"
	"math"
	"math/bits"
)

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr
}

func arithmetic[T integer](r *Results, a, b uint64) {
	x, y := T(a), T(b)
	for i, v := range [...]T{x + y, x - y, x * y, -x, ^x, x & y, x | y, x ^ y, x &^ y, x << b, x >> b, min(x, y, 9), max(x, y)} {
		r[i] = uint64(v)
	}
	r[13] = bit(x < y) | bit(x <= y)<<1 | bit(x > y)<<2 | bit(x >= y)<<3 | bit(x == y)<<4 | bit(x != y)<<5
	r[14], r[15] = uint64(x/y)^uint64(x/7), uint64(x%y)^uint64(x%10)
}

//purecuda:kernel
func int8s(r *Results, a, b uint64) { arithmetic[int8](r, a, b) }

//purecuda:kernel
func uint8s(r *Results, a, b uint64) { arithmetic[uint8](r, a, b) }

//purecuda:kernel
func int16s(r *Results, a, b uint64) { arithmetic[int16](r, a, b) }

//purecuda:kernel
func uint16s(r *Results, a, b uint64) { arithmetic[uint16](r, a, b) }

//purecuda:kernel
func int32s(r *Results, a, b uint64) { arithmetic[int32](r, a, b) }

//purecuda:kernel
func uint32s(r *Results, a, b uint64) { arithmetic[uint32](r, a, b) }

//purecuda:kernel
func ints(r *Results, a, b uint64) { arithmetic[int](r, a, b) }

//purecuda:kernel
func uintptrs(r *Results, a, b uint64) { arithmetic[uintptr](r, a, b) }

//purecuda:kernel
func signedShifts(r *Results, a, b uint64) {
	r[0], r[1] = uint64(int16(a)>>uint8(b)), uint64(uint32(a)<<uint16(b))
	r[2] = a << int8(b)
	r[3] = uint64(int32(a) >> int(b))
}

// floatBits leaves out the payload of a NaN.
func floatBits[F float32 | float64](x F) uint64 {
	if x != x {
		return 1
	}
	return math.Float64bits(float64(x))
}

func floatArithmetic[F float32 | float64](r *Results, x, y F) {
	for i, v := range [...]F{x + y, x - y, x * y, x / y, -x, min(x, y), max(x, y), F(x*y) + x, 0.1 * x} {
		r[i] = floatBits(v)
	}
	r[9] = bit(x < y) | bit(x <= y)<<1 | bit(x > y)<<2 | bit(x >= y)<<3 | bit(x == y)<<4 | bit(x != y)<<5
	r[10], r[11] = floatBits(float32(x)), uint64(cmp.Compare(x, y))
}

//purecuda:kernel
func float32s(r *Results, a, b uint64) {
	floatArithmetic(r, math.Float32frombits(uint32(a>>32)), math.Float32frombits(uint32(b>>32)))
}

//purecuda:kernel
func float64s(r *Results, a, b uint64) {
	floatArithmetic(r, math.Float64frombits(a), math.Float64frombits(b))
}

func rounded(x float32) float32 { return float32(x) }

func product(x, y float32) float32 { return x * y }

type meters float32

// Each sum has other bits if it is fused with the product.
//
//purecuda:kernel
func conversionsForbidFusing(r *Results, a, b uint64) {
	x, y := 1+float32(float32(a%4093)/4096), 1+float32(float32(b%8191)/8192)
	z := -float32(x * y)
	r[0] = floatBits(float32(x*x) + z)
	r[1] = floatBits(rounded(y*y) + z)
	r[2] = floatBits(float32(product(x, x+y)) + z)
	r[3] = floatBits(float32(meters(y*(x+y)) + meters(z)))
	p := x * (y + y + x)
	r[4] = floatBits(z + float32(p))
}

//purecuda:kernel
func conversions(r *Results, a, b uint64) {
	r[0], r[1], r[2] = uint64(int8(a)), uint64(uint32(int16(a))), uint64(int32(uint8(b)))
	r[3], r[4], r[5] = floatBits(float32(a)), floatBits(float64(int64(a))), floatBits(float32(int8(b)))
	r[6], r[7] = floatBits(float64(uint32(a))), floatBits(float32(uint16(b)))
	x := float64(int32(a)) / 3
	r[8], r[9], r[10] = uint64(int32(x)), uint64(int64(float32(x))), uint64(math.Abs(x)*(1<<33))
	r[11], r[12] = uint64(uint8(float32(a%256))), uint64(int16(float64(int16(b))/2))
}

//purecuda:kernel
func exactMath(r *Results, a, b uint64) {
	x, y := math.Float64frombits(a), float64(int16(b))/4
	for i, v := range [...]float64{
		math.Sqrt(x), math.Floor(y), math.Ceil(y), math.Trunc(y), math.Round(y), math.RoundToEven(y), math.Abs(x), math.FMA(x, y, y),
		math.Copysign(y+0.125, float64(int64(a))), math.Ldexp(y, int(int8(a))), math.Mod(y, 3), math.Pow10(int(b % 300)), math.Nextafter(x, y), math.Max(x, y),
	} {
		r[i] = floatBits(v)
	}
	r[14] = floatBits(math.Pow(math.Inf(-1), y*2))
	r[15] = bit(math.IsNaN(x)) | bit(math.IsInf(x, 0))<<1
}

//purecuda:kernel
func complexNumbers(r *Results, a, b uint64) {
	x, y := complex(float64(int8(a)), float64(int8(a>>8))), complex(float64(int8(b)), 2)
	small := complex64(x) * complex64(y)
	by := complex(math.Float64frombits(b&0xfff<<52), 0)
	for i, v := range [...]complex128{x + y, x - y, x * y, -x + 1i, complex128(small), x / by, x / (2 + 2i)} {
		r[2*i], r[2*i+1] = floatBits(real(v)), floatBits(imag(v))
	}
	r[14] = bit(x == y) | bit(small != 0)<<1
}

//purecuda:kernel
func bitCounts(r *Results, a, b uint64) {
	pack := func(x ...int) (packed uint64) {
		for _, n := range x {
			packed = packed<<8 | uint64(n)
		}
		return packed
	}
	x8, x16, x32 := uint8(a), uint16(a), uint32(a)
	r[0] = pack(bits.OnesCount8(x8), bits.OnesCount16(x16), bits.OnesCount32(x32), bits.OnesCount64(a), bits.OnesCount(uint(b)))
	r[1] = pack(bits.LeadingZeros8(x8), bits.LeadingZeros16(x16), bits.LeadingZeros32(x32), bits.LeadingZeros64(a), bits.LeadingZeros(uint(b)))
	r[2] = pack(bits.TrailingZeros8(x8), bits.TrailingZeros16(x16), bits.TrailingZeros32(x32), bits.TrailingZeros64(a), bits.TrailingZeros(uint(b)))
	r[3] = pack(bits.Len8(x8), bits.Len16(x16), bits.Len32(x32), bits.Len64(a), bits.Len(uint(b)))
	r[4], r[5], r[6], r[7] = uint64(bits.Reverse8(x8)), uint64(bits.Reverse16(x16)), uint64(bits.Reverse32(x32)), bits.Reverse64(a)
	r[8], r[9], r[10] = uint64(bits.ReverseBytes16(x16)), uint64(bits.ReverseBytes32(x32)), bits.ReverseBytes64(a)
	r[11], r[12], r[13] = uint64(bits.RotateLeft8(x8, int(b))), uint64(bits.RotateLeft32(x32, int(b))), bits.RotateLeft64(a, int(b))
}

//purecuda:kernel
func wideArithmetic(r *Results, a, b uint64) {
	r[0], r[1] = bits.Add64(a, b, a&1)
	r[2], r[3] = bits.Sub64(a, b, b&1)
	r[4], r[5] = bits.Mul64(a, b)
	sum, carry := bits.Add32(uint32(a), uint32(b), 1)
	difference, borrow := bits.Sub32(uint32(a), uint32(b), carry)
	high, low := bits.Mul32(uint32(a), uint32(b))
	r[6], r[7], r[8] = uint64(sum)<<1|uint64(carry), uint64(difference)<<1|uint64(borrow), uint64(high)<<32|uint64(low)
	r[9], r[10] = bits.Div64(a>>3, a^b, b)
}
