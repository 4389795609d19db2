package operator

import (
	"math"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// Builtins lists the operators on numbers for goptx, which names each kernel after a field. [Op.Builtin] is a field's index.
// Signed integers are taken as unsigned, and a minimum as the maximum of flipped elements.
type Builtins struct {
	SumInt8      SumInt[uint8, uint32]
	ProdInt8     ProdInt[uint8, uint32]
	MaxInt8      MaxInt[uint8, uint32]
	SumInt16     SumInt[uint16, uint32]
	ProdInt16    ProdInt[uint16, uint32]
	MaxInt16     MaxInt[uint16, uint32]
	SumInt32     SumInt[uint32, uint32]
	ProdInt32    ProdInt[uint32, uint32]
	MaxInt32     MaxInt[uint32, uint32]
	SumInt64     SumInt[uint64, uint64]
	ProdInt64    ProdInt[uint64, uint64]
	MaxInt64     MaxInt[uint64, uint64]
	SumFloat16   SumFloat[half.Float16, float32]
	ProdFloat16  ProdFloat[half.Float16, float32]
	MaxFloat16   MaxFloat[half.Float16, float32]
	SumBFloat16  SumFloat[half.BFloat16, float32]
	ProdBFloat16 ProdFloat[half.BFloat16, float32]
	MaxBFloat16  MaxFloat[half.BFloat16, float32]
	SumFloat32   SumFloat[float32, float32]
	ProdFloat32  ProdFloat[float32, float32]
	MaxFloat32   MaxFloat[float32, float32]
	SumFloat64   SumFloat[float64, float64]
	ProdFloat64  ProdFloat[float64, float64]
	MaxFloat64   MaxFloat[float64, float64]
}

type (
	register interface{ uint32 | uint64 }
	float    interface{ float32 | float64 }
)

// SumInt adds integers.
type SumInt[T keys.Word, A register] uint64

func (SumInt[T, A]) Lift(x T) A        { return A(x) }
func (SumInt[T, A]) Lower(a A) T       { return T(a) }
func (SumInt[T, A]) Combine(a, b A) A  { return a + b }
func (SumInt[T, A]) Identity() A       { return 0 }
func (SumInt[T, A]) Empty() T          { return 0 }
func (SumInt[T, A]) HasIdentity() bool { return true }
func (SumInt[T, A]) Commutative() bool { return true }
func (SumInt[T, A]) MayPanic() bool    { return false }

// ProdInt multiplies integers.
type ProdInt[T keys.Word, A register] uint64

func (ProdInt[T, A]) Lift(x T) A        { return A(x) }
func (ProdInt[T, A]) Lower(a A) T       { return T(a) }
func (ProdInt[T, A]) Combine(a, b A) A  { return a * b }
func (ProdInt[T, A]) Identity() A       { return 1 }
func (ProdInt[T, A]) Empty() T          { return 1 }
func (ProdInt[T, A]) HasIdentity() bool { return true }
func (ProdInt[T, A]) Commutative() bool { return true }
func (ProdInt[T, A]) MayPanic() bool    { return false }

// MaxInt is the maximum of integers in which its bits are inverted: the sign of a signed type, and all for a minimum.
type MaxInt[T keys.Word, A register] uint64

func (flip MaxInt[T, A]) Lift(x T) A   { return A(x ^ T(flip)) }
func (flip MaxInt[T, A]) Lower(a A) T  { return T(a) ^ T(flip) }
func (MaxInt[T, A]) Combine(a, b A) A  { return max(a, b) }
func (MaxInt[T, A]) Identity() A       { return 0 }
func (flip MaxInt[T, A]) Empty() T     { return T(flip) }
func (MaxInt[T, A]) HasIdentity() bool { return true }
func (MaxInt[T, A]) Commutative() bool { return true }
func (MaxInt[T, A]) MayPanic() bool    { return false }

// SumFloat adds floats or halves.
type SumFloat[T any, A float] uint64

func (SumFloat[T, A]) Lift(x T) A        { return Widen[A](x) }
func (SumFloat[T, A]) Lower(a A) T       { return Narrow[T](a) }
func (SumFloat[T, A]) Combine(a, b A) A  { return a + b }
func (SumFloat[T, A]) Identity() A       { return flipSign(A(0), negate) }
func (SumFloat[T, A]) Empty() (zero T)   { return zero }
func (SumFloat[T, A]) HasIdentity() bool { return true }
func (SumFloat[T, A]) Commutative() bool { return true }
func (SumFloat[T, A]) MayPanic() bool    { return false }

// ProdFloat multiplies floats or halves.
type ProdFloat[T any, A float] uint64

func (ProdFloat[T, A]) Lift(x T) A        { return Widen[A](x) }
func (ProdFloat[T, A]) Lower(a A) T       { return Narrow[T](a) }
func (ProdFloat[T, A]) Combine(a, b A) A  { return a * b }
func (ProdFloat[T, A]) Identity() A       { return 1 }
func (ProdFloat[T, A]) Empty() T          { return Narrow[T](A(1)) }
func (ProdFloat[T, A]) HasIdentity() bool { return true }
func (ProdFloat[T, A]) Commutative() bool { return true }
func (ProdFloat[T, A]) MayPanic() bool    { return false }

// MaxFloat is the maximum of floats or halves. If it is negate, and not 0, that of their negatives gives the minimum.
type MaxFloat[T any, A float] uint64

func (flip MaxFloat[T, A]) Lift(x T) A   { return flipSign(Widen[A](x), uint64(flip)) }
func (flip MaxFloat[T, A]) Lower(a A) T  { return Narrow[T](flipSign(a, uint64(flip))) }
func (MaxFloat[T, A]) Combine(a, b A) A  { return max(a, b) }
func (MaxFloat[T, A]) Identity() A       { return A(math.Float64frombits(0xfff0 << 48)) }
func (flip MaxFloat[T, A]) Empty() T     { return flip.Lower(flip.Identity()) }
func (MaxFloat[T, A]) HasIdentity() bool { return true }
func (MaxFloat[T, A]) Commutative() bool { return true }
func (MaxFloat[T, A]) MayPanic() bool    { return false }

// negate has the sign of a float64 in its high word, and that of a float32 in its low one.
const negate = 1<<63 | 1<<31

// flipSign returns -a if flip is negate, and a if it is 0.
func flipSign[A float](a A, flip uint64) A {
	if unsafe.Sizeof(a) == 4 {
		return A(math.Float32frombits(math.Float32bits(float32(a)) ^ uint32(flip)))
	}
	return A(math.Float64frombits(math.Float64bits(float64(a)) ^ flip>>32<<32))
}

// Widen returns a half as a float32, and a float as it is.
func Widen[A float, T any](x T) A {
	switch any((*T)(nil)).(type) {
	case *half.Float16:
		return A(intrinsic.BitCast[half.Float16](x).Float32())
	case *half.BFloat16:
		return A(intrinsic.BitCast[half.BFloat16](x).Float32())
	}
	return intrinsic.BitCast[A](x)
}

// Narrow is the inverse of Widen. It rounds to even.
func Narrow[T any, A float](a A) T {
	switch any((*T)(nil)).(type) {
	case *half.Float16:
		return intrinsic.BitCast[T](half.ToFloat16(float32(a)))
	case *half.BFloat16:
		return intrinsic.BitCast[T](half.ToBFloat16(float32(a)))
	}
	return intrinsic.BitCast[T](a)
}
