package intrinsic

import "math"

// The conversions give this NaN for every NaN, as a GPU does.
const nan16 = 0x7fff

// Float16ToFloat32 is cvt.f32.f16.
func Float16ToFloat32(bits uint16) float32 {
	sign, rest := uint32(bits&0x8000)<<16, uint32(bits&0x7fff)
	switch {
	case rest >= 0x7c00: // infinite or NaN
		return math.Float32frombits(sign | 0x7f800000 | rest<<13)
	case rest >= 0x400:
		return math.Float32frombits(sign | (rest<<13 + (127-15)<<23))
	}
	return math.Float32frombits(sign | math.Float32bits(float32(rest)*0x1p-24))
}

// Float32ToFloat16 is cvt.rn.f16.f32.
func Float32ToFloat16(x float32) uint16 {
	bits := math.Float32bits(x)
	sign, rest := uint16(bits>>16)&0x8000, bits&0x7fffffff
	switch {
	case rest > 0x7f800000:
		return nan16
	case rest >= (127+16)<<23:
		return sign | 0x7c00
	case rest >= (127-14)<<23:
		return sign | uint16(roundOff(rest-(127-15)<<23, 13))
	}
	// The last bit of a float32 just above 0.5 is worth 2^-24, as a subnormal's is, so the sum does the rounding.
	return sign | uint16(math.Float32bits(math.Float32frombits(rest)+0.5))
}

// Float32ToBFloat16 is cvt.rn.bf16.f32 from compute capability 8.0 on. Before that, this body is compiled.
func Float32ToBFloat16(x float32) uint16 {
	bits := math.Float32bits(x)
	if bits&0x7fffffff > 0x7f800000 {
		return nan16
	}
	return uint16(roundOff(bits, 16))
}

// roundOff drops the low n bits, rounding to even.
func roundOff(bits uint32, n uint) uint32 { return (bits + (1<<(n-1) - 1) + bits>>n&1) >> n }
