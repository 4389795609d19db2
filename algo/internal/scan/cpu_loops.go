package scan

import "github.com/purecuda/purecuda/algo/internal/operator"

func same[T any](x T) T { return x }

// functionLoops call combine for each element.
func functionLoops[T, A any](combine func(a, b A) A, lift func(T) A, lower func(A) T) loops[T, A] {
	return loops[T, A]{
		combine: combine,
		lower:   lower,
		reduce: func(src []T) A {
			total := lift(src[0])
			for _, x := range src[1:] {
				total = combine(total, lift(x))
			}
			return total
		},
		scan: func(dst, src []T, before *A) {
			total := lift(src[0])
			if before != nil {
				total = combine(*before, total)
			}
			dst[0] = lower(total)
			for i := 1; i < len(src); i++ {
				total = combine(total, lift(src[i]))
				dst[i] = lower(total)
			}
		},
	}
}

type number interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | uint | uintptr | float32 | float64
}

// builtinLoops returns the loops[N, N] of an operator on a number, whose result for no elements is empty.
func builtinLoops(kind operator.Kind, empty any) any {
	switch empty := empty.(type) {
	case int8:
		return numberLoops(kind, empty)
	case int16:
		return numberLoops(kind, empty)
	case int32:
		return numberLoops(kind, empty)
	case int64:
		return numberLoops(kind, empty)
	case int:
		return numberLoops(kind, empty)
	case uint8:
		return numberLoops(kind, empty)
	case uint16:
		return numberLoops(kind, empty)
	case uint32:
		return numberLoops(kind, empty)
	case uint64:
		return numberLoops(kind, empty)
	case uint:
		return numberLoops(kind, empty)
	case uintptr:
		return numberLoops(kind, empty)
	case float32:
		return numberLoops(kind, empty)
	}
	return numberLoops(kind, empty.(float64))
}

func numberFunction[N number](kind operator.Kind) func(a, b N) N {
	return func(a, b N) N { return apply(kind == operator.Sum, kind == operator.Prod, kind == operator.Min, a, b) }
}

// apply is inlined into the loops, where its branches cost far less than a call.
func apply[N number](isSum, isProd, isMin bool, a, b N) N {
	switch {
	case isSum:
		return a + b
	case isProd:
		return a * b
	case isMin:
		return min(a, b)
	}
	return max(a, b)
}

func numberLoops[N number](kind operator.Kind, identity N) loops[N, N] {
	if kind == operator.Sum {
		identity = -identity // +0 would turn a sum of -0 into +0
	}
	return loops[N, N]{
		combine: numberFunction[N](kind),
		lower:   same[N],
		reduce:  func(src []N) N { return reduceNumbers(kind, src, identity) },
		scan: func(dst, src []N, before *N) {
			if before == nil {
				before = &identity
			}
			scanNumbers(kind, dst, src, *before, identity)
		},
	}
}

func reduceNumbers[N number](kind operator.Kind, src []N, total N) N {
	isSum, isProd, isMin := kind == operator.Sum, kind == operator.Prod, kind == operator.Min
	for _, x := range src {
		total = apply(isSum, isProd, isMin, total, x)
	}
	return total
}

// scanNumbers keeps before out of the running total, so that a large float does not swallow the small ones after it.
func scanNumbers[N number](kind operator.Kind, dst, src []N, before, total N) {
	isSum, isProd, isMin := kind == operator.Sum, kind == operator.Prod, kind == operator.Min
	dst = dst[:len(src)]
	for i, x := range src {
		total = apply(isSum, isProd, isMin, total, x)
		dst[i] = apply(isSum, isProd, isMin, before, total)
	}
}
