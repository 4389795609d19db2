package intrinsic

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Vector is the most that one instruction loads or stores.
type Vector = [4]uint32

// Load reads *p in the widest pieces that fit: the largest power of two, up to 16 bytes, that divides T's size.
// p is in global or shared memory, and is aligned to a piece. T has no pointers. All of that holds for the
// other loads and stores too, and none checks p.
func Load[T any](p *T) T { return *p }

// Store writes *p as [Load] reads it.
func Store[T any](p *T, v T) { *p = v }

// LoadReadOnly is ld.global.nc. No thread of the launch may write *p.
func LoadReadOnly[T any](p *T) T { return *p }

// LoadStreaming is ld.global.cs, for what is read once: the caches evict it first.
func LoadStreaming[T any](p *T) T { return *p }

// StoreStreaming is st.global.cs.
func StoreStreaming[T any](p *T, v T) { *p = v }

// Prefetch is prefetch.global.L2, of the line that holds the address.
func Prefetch[T any](*T) {}

// LoadRelaxed is ld.volatile: it sees what other threads store, and orders no other access.
// Each piece of up to 8 bytes is atomic. One of 16 is a single instruction, which PTX does not promise to be atomic.
func LoadRelaxed[T any](p *T) (v T) {
	copyRelaxed(&v, p)
	return v
}

// StoreRelaxed is st.volatile, for what [LoadRelaxed] reads.
func StoreRelaxed[T any](p *T, v T) { copyRelaxed(p, &v) }

// Fence is membar.gl. Before StoreRelaxed it makes that a release, and after LoadRelaxed an acquire.
// On the CPU those two order accesses already.
func Fence() {}

// relaxed guards the accesses for whose size Go has no atomics.
var relaxed sync.Mutex

func copyRelaxed[T any](dst, src *T) {
	switch unsafe.Sizeof(*src) {
	case 4:
		atomic.StoreUint32(Cast[uint32](dst), atomic.LoadUint32(Cast[uint32](src)))
	case 8:
		atomic.StoreUint64(Cast[uint64](dst), atomic.LoadUint64(Cast[uint64](src)))
	default:
		relaxed.Lock()
		*dst = *src
		relaxed.Unlock()
	}
}

// Cast returns p as a pointer to U. Like Advance and BitCast, it is compiled from this body and checks nothing.
func Cast[U, T any](p *T) *U { return (*U)(unsafe.Pointer(p)) }

// Advance returns the address n elements after p.
func Advance[T any](p *T, n int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), n*int(unsafe.Sizeof(*p))))
}

// BitCast returns the bytes of x as a U of the same size. It takes no instruction.
func BitCast[U, T any](x T) U {
	var aligned struct {
		_ [0]U
		x T
	}
	aligned.x = x
	return *Cast[U](&aligned.x)
}

// Permute is prmt: byte i of the result is byte (selector>>4i)&7 of high:low.
func Permute(low, high, selector uint32) (result uint32) {
	both := uint64(high)<<32 | uint64(low)
	for i := range 4 {
		result |= uint32(uint8(both>>(8*(selector>>(4*i)&7)))) << (8 * i)
	}
	return result
}
