package convert

// The conversions themselves, which the kernels and the CPU share. Each is a loop, behind one look at the two kinds.

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A word holds the bits of a number.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

type integer interface {
	word | int8 | int16 | int32 | int64
}

// A Kind and a size make a type.
type Kind uint8

const (
	unsigned Kind = iota
	signed
	float  // IEEE 754, of 2, 4 or 8 bytes
	bfloat // of 2 bytes
)

func (k Kind) isInteger() bool { return k <= signed }

// KindOf returns that of a number.
func KindOf[T any]() Kind {
	var zero T
	switch any(zero).(type) {
	case int8, int16, int32, int64, int:
		return signed
	case half.Float16, float32, float64:
		return float
	case half.BFloat16:
		return bfloat
	}
	return unsigned
}

// as returns x as elements of another type of the same size.
func as[U, T any](x []T) []U { return unsafe.Slice(intrinsic.Cast[U](unsafe.SliceData(x)), len(x)) }

// convertAll converts src to dst. widened is room for halves, and all three have one length.
func convertAll[D, S word](dst []D, src []S, widened []float32, to, from Kind) {
	var (
		d D
		s S
	)
	switch {
	case unsafe.Sizeof(d) == unsafe.Sizeof(s) && to == from,
		unsafe.Sizeof(d) <= unsafe.Sizeof(s) && (unsafe.Sizeof(s) == 1 || to.isInteger() && from.isInteger()):
		wrap(dst, src)
	case unsafe.Sizeof(d) > 1 && from == unsigned:
		fromInteger(dst, src, to)
	case unsafe.Sizeof(d) > 1 && (from == signed || unsafe.Sizeof(s) == 1):
		fromSigned(dst, src, to)
	case unsafe.Sizeof(s) == 2:
		widenHalves(widened, as[uint16](src), from)
		fromFloat(dst, widened, to)
	case unsafe.Sizeof(s) == 4:
		fromFloat(dst, as[float32](src), to)
	default:
		fromFloat(dst, as[float64](src), to)
	}
}

func wrap[D word, N integer](dst []D, src []N) {
	for i, x := range src {
		dst[i] = D(x)
	}
}

func widenHalves(dst []float32, src []uint16, from Kind) {
	if from == float {
		for i, x := range src {
			dst[i] = half.Float16FromBits(x).Float32()
		}
		return
	}
	for i, x := range src {
		dst[i] = half.BFloat16FromBits(x).Float32()
	}
}

func fromSigned[D, S word](dst []D, src []S, to Kind) {
	switch unsafe.Sizeof(src[0]) {
	case 1:
		fromInteger(dst, as[int8](src), to)
	case 2:
		fromInteger(dst, as[int16](src), to)
	case 4:
		fromInteger(dst, as[int32](src), to)
	default:
		fromInteger(dst, as[int64](src), to)
	}
}

// fromInteger gives a float, or an integer that is wider.
func fromInteger[D word, N integer](dst []D, src []N, to Kind) {
	switch {
	case unsafe.Sizeof(dst[0]) > unsafe.Sizeof(src[0]) && to.isInteger():
		wrap(dst, src)
	case unsafe.Sizeof(dst[0]) == 8:
		for i, x := range src {
			dst[i] = D(math.Float64bits(float64(x)))
		}
	case unsafe.Sizeof(dst[0]) == 4:
		for i, x := range src {
			dst[i] = D(math.Float32bits(float32(x)))
		}
	case to == float:
		for i, x := range src {
			dst[i] = D(half.ToFloat16(float32(x)).Bits()) // what float32 has to round is infinite in any case
		}
	default:
		for i, x := range src {
			dst[i] = D(half.ToBFloat16(integerToOdd(x)).Bits())
		}
	}
}

func fromFloat[D word, F float32 | float64](dst []D, src []F, to Kind) {
	nan := ^D(0) >> 1 // what a GPU gives
	switch {
	case to == unsigned:
		for i, x := range src {
			dst[i] = saturateUnsigned[D](x)
		}
	case to == signed || unsafe.Sizeof(nan) == 1:
		for i, x := range src {
			dst[i] = saturateSigned[D](x)
		}
	case unsafe.Sizeof(nan) == 8:
		for i, x := range src {
			if dst[i] = D(math.Float64bits(float64(x))); x != x {
				dst[i] = nan
			}
		}
	case unsafe.Sizeof(nan) == 4:
		for i, x := range src {
			if dst[i] = D(math.Float32bits(float32(x))); x != x {
				dst[i] = nan
			}
		}
	case to == float:
		for i, x := range src {
			dst[i] = D(half.ToFloat16(floatToOdd(x)).Bits())
		}
	default:
		for i, x := range src {
			dst[i] = D(half.ToBFloat16(floatToOdd(x)).Bits())
		}
	}
}

// A GPU's conversions saturate by themselves. On the host, one that is out of range gives any value.

func saturateUnsigned[D word, F float32 | float64](x F) D {
	switch {
	case !(x > 0):
		return 0
	case !intrinsic.OnDevice() && x >= 2*F(^D(0)>>1+1):
		return ^D(0)
	}
	return D(x)
}

func saturateSigned[D word, F float32 | float64](x F) D {
	largest := ^D(0) >> 1
	switch {
	case x != x:
		return 0
	case !intrinsic.OnDevice() && x >= F(largest+1):
		return largest
	case !intrinsic.OnDevice() && x <= -F(largest+1):
		return ^largest
	case unsafe.Sizeof(largest) == 1:
		return D(int8(x))
	case unsafe.Sizeof(largest) == 2:
		return D(int16(x))
	case unsafe.Sizeof(largest) == 4:
		return D(int32(x))
	}
	return D(int64(x))
}

// Rounding to float32 and then to a half can give the wrong neighbour. It cannot if the first rounding is to odd,
// which is to the neighbour whose last bit is set. The next two functions round that way.

func integerToOdd[N integer](x N) float32 {
	const precision = 24
	if unsafe.Sizeof(x) <= 2 {
		return float32(x)
	}
	magnitude := x
	if x < 0 {
		magnitude = ^x
	}
	length := bits.Len32(uint32(magnitude))
	if unsafe.Sizeof(x) == 8 {
		length = bits.Len64(uint64(magnitude))
	}
	lost := N(1)<<uint(max(length-precision, 0)) - 1
	return float32((x | (x&lost + lost)) &^ lost)
}

func floatToOdd[F float32 | float64](x F) float32 {
	nearest := float32(x)
	if unsafe.Sizeof(x) == 4 {
		return nearest
	}
	odd := math.Float32bits(nearest)
	if math.Abs(float64(nearest)) > math.Abs(float64(x)) {
		odd--
	}
	if F(nearest) != x {
		odd |= 1
	}
	return math.Float32frombits(odd)
}
