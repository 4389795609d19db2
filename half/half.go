// Package half has the two 16-bit floating-point types, as elements of device memory and in kernels.
//
// They are formats for storage: convert to float32, compute, and convert back. They are structs, so that
// arithmetic and Go's conversions, which would work on their bits, do not compile. Note that == compares bits.
// In a kernel, each conversion is one instruction on GPUs that have it.
package half

import (
	"math"
	"strconv"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A Float16 is an IEEE 754 binary16 number, CUDA's __half. The zero value is 0.
type Float16 struct{ binary16 uint16 }

// ToFloat16 returns the Float16 nearest to x, or of two the even one. From 65520 on, that is infinity.
func ToFloat16(x float32) Float16 { return Float16{intrinsic.Float32ToFloat16(x)} }

// Float16FromBits is the inverse of [Float16.Bits].
func Float16FromBits(bits uint16) Float16 { return Float16{bits} }

// Float32 returns h, exactly.
func (h Float16) Float32() float32 { return intrinsic.Float16ToFloat32(h.binary16) }

// Bits returns the encoding of h.
func (h Float16) Bits() uint16 { return h.binary16 }

// String formats h as a float32.
func (h Float16) String() string { return format(h.Float32()) }

// A BFloat16 is the upper half of a float32, CUDA's __nv_bfloat16. The zero value is 0.
type BFloat16 struct{ upper uint16 }

// ToBFloat16 returns the BFloat16 nearest to x, or of two the even one.
func ToBFloat16(x float32) BFloat16 { return BFloat16{intrinsic.Float32ToBFloat16(x)} }

// BFloat16FromBits is the inverse of [BFloat16.Bits].
func BFloat16FromBits(bits uint16) BFloat16 { return BFloat16{bits} }

// Float32 returns h, exactly.
func (h BFloat16) Float32() float32 { return math.Float32frombits(uint32(h.upper) << 16) }

// Bits returns the encoding of h.
func (h BFloat16) Bits() uint16 { return h.upper }

// String formats h as a float32.
func (h BFloat16) String() string { return format(h.Float32()) }

func format(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }
