// Package ieee does binary floating-point arithmetic in every format and rounding
// mode that PTX has. Each result is rounded once, on any host.
//
// Operands are float64 values that the format can hold, and results are bits. A
// NaN result is always Format.NaN: payloads are the caller's business.
package ieee

import (
	"math"
	"math/bits"
)

// Rounding is a rounding mode.
type Rounding uint8

// The rounding modes.
const (
	NearestEven Rounding = iota
	TowardZero
	Down
	Up
	NearestAway
)

// Format is a sign bit, an exponent and a fraction.
type Format struct {
	Exponent, Fraction uint8 // in bits
	finite             bool  // the top exponent holds numbers, save for one NaN
	flushing           bool
}

// The formats.
var (
	E4M3 = Format{Exponent: 4, Fraction: 3, finite: true}
	E5M2 = Format{Exponent: 5, Fraction: 2}
	F16  = Format{Exponent: 5, Fraction: 10}
	BF16 = Format{Exponent: 8, Fraction: 7}
	TF32 = Format{Exponent: 8, Fraction: 10}
	F32  = Format{Exponent: 8, Fraction: 23}
	F64  = Format{Exponent: 11, Fraction: 52}
)

// Flushing returns the format in which a result too small to be normal becomes
// zero. As on a GPU, it is first rounded to the full number of digits.
func (f Format) Flushing() Format {
	f.flushing = true
	return f
}

// Sign returns the sign bit.
func (f Format) Sign() uint64 { return 1 << ((f.Exponent + f.Fraction) & 63) }

// NaN returns the NaN that has every bit but the sign.
func (f Format) NaN() uint64 { return f.Sign() - 1 }

// Inf returns positive infinity, or the NaN of a format that has none.
func (f Format) Inf() uint64 {
	if f.finite {
		return f.NaN()
	}
	return f.Sign() - f.smallestNormal()
}

// One returns 1.
func (f Format) One() uint64 { return uint64(f.bias()) << f.Fraction }

// IsNaN reports whether x is a NaN.
func (f Format) IsNaN(x uint64) bool { return x&f.NaN() > f.Inf() || x&f.NaN() == f.NaN() }

// Flush turns a subnormal into the zero of its sign.
func (f Format) Flush(x uint64) uint64 {
	if x&f.NaN() < f.smallestNormal() {
		return x & f.Sign()
	}
	return x
}

func (f Format) smallestNormal() uint64 { return 1 << (f.Fraction & 63) }

func (f Format) bias() int { return 1<<((f.Exponent-1)&63) - 1 }

// Value returns the number that the low bits of x stand for.
func (f Format) Value(x uint64) float64 {
	switch f {
	case F32:
		return float64(math.Float32frombits(uint32(x)))
	case F64:
		return math.Float64frombits(x)
	}
	var v float64
	switch magnitude := x & f.NaN(); {
	case f.IsNaN(x):
		v = math.NaN()
	case magnitude == f.Inf():
		v = math.Inf(1)
	case magnitude < f.smallestNormal():
		v = math.Ldexp(float64(magnitude), 1-f.bias()-int(f.Fraction))
	default:
		v = math.Float64frombits(magnitude<<(52-f.Fraction) + uint64(F64.bias()-f.bias())<<52)
	}
	if x&f.Sign() != 0 {
		return -v
	}
	return v
}

// Round returns x in the format.
func (f Format) Round(x float64, mode Rounding) uint64 {
	raw := math.Float64bits(x)
	switch {
	case math.IsNaN(x):
		return f.NaN()
	case f == F64:
		return raw
	case mode == NearestEven && (f == F32 || f == F32.Flushing() && math.Abs(x) >= 0x1p-126):
		return uint64(math.Float32bits(float32(x)))
	case math.IsInf(x, 0):
		return f.Inf() | raw>>63*f.Sign()
	}
	significand, exponent := raw&(1<<52-1), int(raw>>52&0x7ff)
	if exponent != 0 {
		significand |= 1 << 52
	}
	return f.Scaled(raw>>63 != 0, significand, max(exponent, 1)-F64.bias()-52, mode)
}

// Scaled returns ±magnitude × 2^exponent in the format.
func (f Format) Scaled(negative bool, magnitude uint64, exponent int, mode Rounding) uint64 {
	var sign uint64
	if negative {
		sign = f.Sign()
	}
	if magnitude == 0 {
		return sign
	}
	zeros := bits.LeadingZeros64(magnitude)
	magnitude <<= zeros
	biased := exponent + 63 - zeros + f.bias()
	drop := 63 - int(f.Fraction)
	if !f.flushing {
		drop += max(1-biased, 0)
	}

	kept, rest := uint64(0), uint64(1) // rest is a fraction of the last place
	if drop <= 64 {
		kept, rest = magnitude>>drop, magnitude<<(64-drop)
	}
	outward := mode == Down && negative || mode == Up && !negative
	const half = 1 << 63
	if outward && rest != 0 || mode == NearestAway && rest >= half || mode == NearestEven && rest|kept&1 > half {
		kept++
	}
	if f.flushing && biased < 1 {
		if carried := kept >> (f.Fraction + 1); biased+int(carried) < 1 {
			return sign
		}
		return sign | f.smallestNormal()
	}
	// The leading one of a normal number carries into the exponent.
	result := uint64(min(max(biased, 1)-1, 1<<f.Exponent))<<f.Fraction + kept
	switch {
	case result < f.Inf():
		return sign | result
	case outward || mode == NearestEven || mode == NearestAway:
		return sign | f.Inf()
	}
	return sign | (f.Inf() - 1)
}

// Integral rounds x to a whole number.
func Integral(x float64, mode Rounding) float64 {
	switch mode {
	case TowardZero:
		return math.Trunc(x)
	case Down:
		return math.Floor(x)
	case Up:
		return math.Ceil(x)
	case NearestAway:
		return math.Round(x)
	}
	return math.RoundToEven(x)
}
