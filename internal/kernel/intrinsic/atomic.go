package intrinsic

import (
	"math"
	"sync/atomic"
	"unsafe"
)

// A Word is an integer that the atom instruction takes.
type Word interface {
	int32 | uint32 | int64 | uint64
}

// AtomicAdd is atom.add. Like the others, it is relaxed, and returns the value before.
func AtomicAdd[T uint32 | uint64 | float32 | float64](p *T, v T) T {
	switch p := any(p).(type) {
	case *uint32:
		return T(atomic.AddUint32(p, uint32(v)) - uint32(v))
	case *uint64:
		return T(atomic.AddUint64(p, uint64(v)) - uint64(v))
	case *float32:
		return T(math.Float32frombits(update((*uint32)(unsafe.Pointer(p)), func(old uint32) uint32 {
			return math.Float32bits(math.Float32frombits(old) + float32(v))
		})))
	}
	return T(math.Float64frombits(update((*uint64)(unsafe.Pointer(p)), func(old uint64) uint64 {
		return math.Float64bits(math.Float64frombits(old) + float64(v))
	})))
}

// AtomicMin is atom.min.
func AtomicMin[T Word](p *T, v T) T { return update(p, func(old T) T { return min(old, v) }) }

// AtomicMax is atom.max.
func AtomicMax[T Word](p *T, v T) T { return update(p, func(old T) T { return max(old, v) }) }

// AtomicAnd is atom.and.
func AtomicAnd[T uint32 | uint64](p *T, v T) T { return update(p, func(old T) T { return old & v }) }

// AtomicOr is atom.or.
func AtomicOr[T uint32 | uint64](p *T, v T) T { return update(p, func(old T) T { return old | v }) }

// AtomicXor is atom.xor.
func AtomicXor[T uint32 | uint64](p *T, v T) T { return update(p, func(old T) T { return old ^ v }) }

// AtomicCAS is atom.cas.
func AtomicCAS[T uint32 | uint64](p *T, want, v T) T {
	return update(p, func(old T) T {
		if old == want {
			return v
		}
		return old
	})
}

// update replaces *p with f of it, atomically, and returns the value before.
func update[T Word](p *T, f func(old T) T) T {
	if unsafe.Sizeof(*p) == 4 {
		for word := (*uint32)(unsafe.Pointer(p)); ; {
			old := atomic.LoadUint32(word)
			if v := uint32(f(T(old))); v == old || atomic.CompareAndSwapUint32(word, old, v) {
				return T(old)
			}
		}
	}
	for word := (*uint64)(unsafe.Pointer(p)); ; {
		old := atomic.LoadUint64(word)
		if v := uint64(f(T(old))); v == old || atomic.CompareAndSwapUint64(word, old, v) {
			return T(old)
		}
	}
}
