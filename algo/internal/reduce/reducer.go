package reduce

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

const (
	threads     = tuning.ReduceThreads
	vectorBytes = 16
)

// A reducer is what the kernels do with elements of type T and accumulators of type A: apply an operator,
// or find the largest. An index is an element's row. The exported methods are those of operator.Of.
type reducer[T, A any] interface {
	lift(x T, index int) A
	liftVector(v intrinsic.Vector, index int) A // of the elements from index on
	next(a A, x T, index int) A                 // x comes after all that a has
	store(dst *byte, i int, a A)

	Combine(a, b A) A
	Identity() A
	HasIdentity() bool
	Commutative() bool
	MayPanic() bool
}

// byOperator is the reducer of Reduce and ReduceRows.
type byOperator[T, A any, O operator.Of[T, A]] struct{ op O }

func (r byOperator[T, A, O]) lift(x T, _ int) A      { return r.op.Lift(x) }
func (r byOperator[T, A, O]) next(a A, x T, _ int) A { return r.op.Combine(a, r.op.Lift(x)) }
func (r byOperator[T, A, O]) Combine(a, b A) A       { return r.op.Combine(a, b) }
func (r byOperator[T, A, O]) Identity() A            { return r.op.Identity() }
func (r byOperator[T, A, O]) HasIdentity() bool      { return r.op.HasIdentity() }
func (r byOperator[T, A, O]) Commutative() bool      { return r.op.Commutative() }
func (r byOperator[T, A, O]) MayPanic() bool         { return r.op.MayPanic() }

func (r byOperator[T, A, O]) liftVector(v intrinsic.Vector, _ int) A {
	a := r.op.Lift(element[T](v, 0))
	for i := 1; i < perChunk(sizeOf[T]()); i++ {
		a = r.op.Combine(a, r.op.Lift(element[T](v, i)))
	}
	return a
}

func (r byOperator[T, A, O]) store(dst *byte, i int, a A) {
	*intrinsic.Advance(intrinsic.Cast[T](dst), i) = r.op.Lower(a)
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// A chunk is what a thread loads at once: a vector of elements that divide it, and otherwise one element.
func perChunk(size int) int {
	if size == 1 || size == 2 || size == 4 || size == 8 {
		return vectorBytes / size
	}
	return 1
}

// chunkAlign returns the alignment with which a chunk is loaded.
func chunkAlign(size int) int {
	bytes := size*perChunk(size) | vectorBytes
	return bytes & -bytes
}

// element returns element i of a vector.
func element[T any](v intrinsic.Vector, i int) T {
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		return intrinsic.BitCast[T](uint8(v[i/4] >> (i % 4 * 8)))
	case 2:
		return intrinsic.BitCast[T](uint16(v[i/2] >> (i % 2 * 16)))
	case 4:
		return intrinsic.BitCast[T](v[i])
	case 8:
		return intrinsic.BitCast[T](uint64(v[2*i]) | uint64(v[2*i+1])<<32)
	}
	return *new(T)
}

// A partial is the result of some elements, or of none. If the reducer has an identity, it always has a value.
type partial[A any] struct {
	value    A
	hasValue bool
}

func emptyPartial[T, A any, R reducer[T, A]](r R) (p partial[A]) {
	if r.HasIdentity() {
		p.value = r.Identity()
	}
	return p
}

// add adds the result of later elements to p.
func add[T, A any, R reducer[T, A]](r R, p *partial[A], a A) {
	if r.HasIdentity() || p.hasValue {
		a = r.Combine(p.value, a)
	}
	p.value, p.hasValue = a, true
}

// A share is the items that one of several lanes takes.
type share struct{ start, end, step uint32 }

// shareOf deals out n items in turn, so that loads coalesce, or else in runs of at least minRun, which keeps their order.
func shareOf(commutative bool, n, lane, lanes, minRun uint32) share {
	if commutative {
		return share{lane, n, lanes}
	}
	run := max(divide(n+lanes-1, lanes), minRun)
	return share{lane * run, min(lane*run+run, n), 1}
}

// divide is a/b for a b that is not 0. It has no check, which would make the kernel one that can panic.
func divide(a, b uint32) uint32 {
	intrinsic.Assume(b > 0)
	return a / b
}

func address[T any](p *T) uint32 { return uint32(uintptr(unsafe.Pointer(p))) }

func addBytes(p *byte, n int) *byte { return (*byte)(unsafe.Add(unsafe.Pointer(p), n)) }
