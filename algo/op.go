package algo

import (
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/half"
)

// A Number is one of Go's integers or floats, or a type of package half.
type Number interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | uint | uintptr |
		half.Float16 | half.BFloat16 | float32 | float64
}

// An Op is an associative function of two elements. [Sum], [Prod], [Min] and [Max] return those of numbers,
// and goptx declares one for each function that is marked //purecuda:operator. The zero Op is refused.
type Op[T any] abi.Op[T]

// Sum returns addition, whose identity is 0. Integers wrap, and halves are added in float32.
// A sum of floats is -0 only if all of them are.
func Sum[T Number]() Op[T] { return builtin[T](operator.Sum) }

// Prod returns multiplication, whose identity is 1. Integers wrap, and halves are multiplied in float32.
func Prod[T Number]() Op[T] { return builtin[T](operator.Prod) }

// Min returns Go's min: any NaN gives NaN, and -0 is less than +0. Its identity is the largest integer, or +Inf.
func Min[T Number]() Op[T] { return builtin[T](operator.Min) }

// Max returns Go's max: any NaN gives NaN, and +0 is greater than -0. Its identity is the smallest integer, or -Inf.
func Max[T Number]() Op[T] { return builtin[T](operator.Max) }

func builtin[T Number](kind operator.Kind) Op[T] {
	return Op[T](abi.NewOp(abi.Operator[T]{Name: string(kind), Commutative: true}))
}

// openOp returns the form of op that the kernels' packages take.
func openOp[T any](op Op[T]) (operator.Op[T], error) { return operator.Open(abi.Op[T](op).Operator()) }
