package reduce

import (
	"slices"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
)

// loops are an operator's innermost loops on the CPU. Those of numbers make no call for an element.
type loops[T, A any] struct {
	lift       func(x T) A
	lower      func(a A) T
	combine    func(a, b A) A
	fold       func(x []T) A        // x is not empty
	accumulate func(acc []A, x []T) // combines each accumulator with an element
}

// A cpuReducer is the loops of an operator, whatever its accumulators are.
type cpuReducer[T any] interface {
	reduce(dst []byte, src gpu.Matrix[T], rows bool) error
}

func (l loops[T, A]) reduce(bytes []byte, src gpu.Matrix[T], rows bool) error {
	dst := elem.Slice[T](bytes)
	if rows {
		return rowsOnCPU(dst, src, l)
	}
	return columnsOnCPU(src, func(x []T, _ int) A { return l.fold(x) }, l.combine, func(j int, a A) { dst[j] = l.lower(a) })
}

func loopsFor[T any](op *operator.Op[T]) cpuReducer[T] {
	if op.Kind == operator.Marked {
		return functionLoops(same[T], same[T], op.Combine)
	}
	// The size is a constant, so a program has the loops of only the sizes that it uses.
	var ofSize func(number any, kind operator.Kind) any
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		ofSize = loops8
	case 2:
		ofSize = loops16
	case 4:
		ofSize = loops32
	default:
		ofSize = loops64
	}
	return ofSize((*T)(nil), op.Kind).(cpuReducer[T])
}

// These return the loops for what number points to. They are not generic, or each package that calls Reduce would compile them all.

func loops8(number any, kind operator.Kind) any {
	if _, signed := number.(*int8); signed {
		return numberLoops[int8](kind)
	}
	return numberLoops[uint8](kind)
}

func loops16(number any, kind operator.Kind) any {
	switch number.(type) {
	case *half.Float16:
		return functionLoops(half.Float16.Float32, half.ToFloat16, numberLoops[float32](kind).combine)
	case *half.BFloat16:
		return functionLoops(half.BFloat16.Float32, half.ToBFloat16, numberLoops[float32](kind).combine)
	case *int16:
		return numberLoops[int16](kind)
	}
	return numberLoops[uint16](kind)
}

func loops32(number any, kind operator.Kind) any {
	switch number.(type) {
	case *int32:
		return numberLoops[int32](kind)
	case *uint32:
		return numberLoops[uint32](kind)
	}
	return numberLoops[float32](kind)
}

func loops64(number any, kind operator.Kind) any {
	switch number.(type) {
	case *int64:
		return numberLoops[int64](kind)
	case *int:
		return numberLoops[int](kind)
	case *uint64:
		return numberLoops[uint64](kind)
	case *uint:
		return numberLoops[uint](kind)
	case *uintptr:
		return numberLoops[uintptr](kind)
	}
	return numberLoops[float64](kind)
}

func same[T any](x T) T { return x }

func functionLoops[T, A any](lift func(T) A, lower func(A) T, combine func(a, b A) A) loops[T, A] {
	return loops[T, A]{lift, lower, combine, func(x []T) A {
		a := lift(x[0])
		for _, v := range x[1:] {
			a = combine(a, lift(v))
		}
		return a
	}, func(acc []A, x []T) {
		for i, v := range x {
			acc[i] = combine(acc[i], lift(v))
		}
	}}
}

type number interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | uint | uintptr | float32 | float64
}

func numberLoops[T number](kind operator.Kind) loops[T, T] {
	l := loops[T, T]{lift: same[T], lower: same[T]}
	switch kind {
	case operator.Sum:
		l.combine = func(a, b T) T { return a + b }
		l.fold = func(x []T) T {
			a := x[0]
			for x = x[1:]; len(x) >= 4; x = x[4:] { // only one of these sums waits for the last turn
				a += (x[0] + x[1]) + (x[2] + x[3])
			}
			for _, v := range x {
				a += v
			}
			return a
		}
		l.accumulate = func(acc, x []T) {
			for i, v := range x {
				acc[i] += v
			}
		}
	case operator.Prod:
		l.combine = func(a, b T) T { return a * b }
		l.fold = func(x []T) T {
			a := x[0]
			for _, v := range x[1:] {
				a *= v
			}
			return a
		}
		l.accumulate = func(acc, x []T) {
			for i, v := range x {
				acc[i] *= v
			}
		}
	case operator.Min:
		l.combine, l.fold = func(a, b T) T { return min(a, b) }, slices.Min[[]T]
		l.accumulate = func(acc, x []T) {
			for i, v := range x {
				acc[i] = min(acc[i], v)
			}
		}
	default:
		l.combine, l.fold = func(a, b T) T { return max(a, b) }, slices.Max[[]T]
		l.accumulate = func(acc, x []T) {
			for i, v := range x {
				acc[i] = max(acc[i], v)
			}
		}
	}
	return l
}
