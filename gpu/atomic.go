package gpu

import (
	"math"
	"unsafe"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// An Integer is one of the widths that a GPU updates atomically.
type Integer interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~uintptr
}

// A Number is an [Integer] or a float.
type Number interface {
	Integer | ~float32 | ~float64
}

// These tests are constants once T is known, so each function below is one instruction or one loop.

func isFloat[T Number]() bool  { return T(1)/2 != 0 }
func isSigned[T Number]() bool { return T(0)-1 < 0 }
func isWide[T Number]() bool   { return unsafe.Sizeof(T(0)) == 8 }

func cast[U, T any](p *T) *U { return (*U)(unsafe.Pointer(p)) }

// FetchAdd adds v to *p atomically, and returns the value before. Like the other Fetch functions it orders no other
// access: publish data with sync/atomic. A GPU may flush subnormal float32 operands and sums to zero.
func FetchAdd[T Number](p *T, v T) (old T) {
	switch {
	case isFloat[T]() && isWide[T]():
		return T(intrinsic.AtomicAdd(cast[float64](p), float64(v)))
	case isFloat[T]():
		return T(intrinsic.AtomicAdd(cast[float32](p), float32(v)))
	case isWide[T]():
		return T(intrinsic.AtomicAdd(cast[uint64](p), uint64(v)))
	}
	return T(intrinsic.AtomicAdd(cast[uint32](p), uint32(v)))
}

// FetchMin sets *p to min(*p, v) atomically, and returns the value before.
func FetchMin[T Number](p *T, v T) (old T) {
	switch {
	case isFloat[T]():
		return fetchFloat(p, v, func(a, b T) T { return min(a, b) })
	case isSigned[T]() && isWide[T]():
		return T(intrinsic.AtomicMin(cast[int64](p), int64(v)))
	case isSigned[T]():
		return T(intrinsic.AtomicMin(cast[int32](p), int32(v)))
	case isWide[T]():
		return T(intrinsic.AtomicMin(cast[uint64](p), uint64(v)))
	}
	return T(intrinsic.AtomicMin(cast[uint32](p), uint32(v)))
}

// FetchMax sets *p to max(*p, v) atomically, and returns the value before.
func FetchMax[T Number](p *T, v T) (old T) {
	switch {
	case isFloat[T]():
		return fetchFloat(p, v, func(a, b T) T { return max(a, b) })
	case isSigned[T]() && isWide[T]():
		return T(intrinsic.AtomicMax(cast[int64](p), int64(v)))
	case isSigned[T]():
		return T(intrinsic.AtomicMax(cast[int32](p), int32(v)))
	case isWide[T]():
		return T(intrinsic.AtomicMax(cast[uint64](p), uint64(v)))
	}
	return T(intrinsic.AtomicMax(cast[uint32](p), uint32(v)))
}

// fetchFloat replaces the float *p with choose(*p, v), for which there is no instruction.
func fetchFloat[T Number](p *T, v T, choose func(a, b T) T) T {
	if isWide[T]() {
		return T(math.Float64frombits(swapUntilSettled(cast[uint64](p), math.Float64bits(float64(v)), func(old uint64) uint64 {
			return math.Float64bits(float64(choose(T(math.Float64frombits(old)), v)))
		})))
	}
	return T(math.Float32frombits(swapUntilSettled(cast[uint32](p), math.Float32bits(float32(v)), func(old uint32) uint32 {
		return math.Float32bits(float32(choose(T(math.Float32frombits(old)), v)))
	})))
}

// swapUntilSettled replaces *p with f(*p), and returns the value before. old is a first guess at that.
func swapUntilSettled[W uint32 | uint64](p *W, old W, f func(W) W) W {
	for {
		seen := intrinsic.AtomicCAS(p, old, f(old))
		if seen == old || seen == f(seen) {
			return seen
		}
		old = seen
	}
}

// FetchAnd sets *p to *p & v atomically, and returns the value before.
func FetchAnd[T Integer](p *T, v T) (old T) {
	if isWide[T]() {
		return T(intrinsic.AtomicAnd(cast[uint64](p), uint64(v)))
	}
	return T(intrinsic.AtomicAnd(cast[uint32](p), uint32(v)))
}

// FetchOr sets *p to *p | v atomically, and returns the value before.
func FetchOr[T Integer](p *T, v T) (old T) {
	if isWide[T]() {
		return T(intrinsic.AtomicOr(cast[uint64](p), uint64(v)))
	}
	return T(intrinsic.AtomicOr(cast[uint32](p), uint32(v)))
}

// FetchXor sets *p to *p ^ v atomically, and returns the value before.
func FetchXor[T Integer](p *T, v T) (old T) {
	if isWide[T]() {
		return T(intrinsic.AtomicXor(cast[uint64](p), uint64(v)))
	}
	return T(intrinsic.AtomicXor(cast[uint32](p), uint32(v)))
}
