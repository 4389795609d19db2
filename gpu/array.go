package gpu

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

const maxRank = 8

// Order says which axis of an [Array] is the fastest.
type Order int32

// The orders.
const (
	RowMajor Order = iota // the last axis
	ColMajor              // the first axis
)

// An Array has up to 8 axes: a views.Array.
type Array[T any] struct {
	data  *T
	rank  int32
	order Order
	// Axes past rank have size 1 and stride 0. The loops below run over all axes, and so are unrolled:
	// a subscript that is not a constant would move the array from registers to local memory.
	dims, strides [maxRank]int
}

// NewArray lays a dense array over the start of x, such as shared memory.
func NewArray[T any](x []T, order Order, dims ...int) Array[T] {
	intrinsic.Check(len(dims) <= maxRank, "an Array has at most %d axes, not %d", maxRank, len(dims), 0)
	intrinsic.CheckIndex(int(order), 2, "order %d is not one of the %d orders")
	a := Array[T]{data: unsafe.SliceData(x), rank: int32(len(dims)), order: order, dims: [maxRank]int{1, 1, 1, 1, 1, 1, 1, 1}}
	size := 1
	for k := range dims {
		axis := len(dims) - 1 - k
		if order == ColMajor {
			axis = k
		}
		over, product := bits.Mul64(uint64(size), uint64(dims[axis]))
		intrinsic.Check(dims[axis] >= 0 && over == 0 && int(product) >= 0, "axis %d of an Array cannot have size %d", axis, dims[axis], 0)
		a.dims[axis], a.strides[axis], size = dims[axis], size, int(product)
	}
	intrinsic.Check(size <= len(x), "an Array of %d elements does not fit %d", size, len(x), 0)
	return a
}

// Rank returns the number of axes.
func (a Array[T]) Rank() int { return int(a.rank) }

// Order returns the order.
func (a Array[T]) Order() Order { return a.order }

// Dim returns the size of an axis.
func (a Array[T]) Dim(axis int) int {
	intrinsic.CheckIndex(axis, a.Rank(), "axis %d is out of range for an Array of rank %d")
	n := 0
	for k := range maxRank {
		if k == axis {
			n = a.dims[k]
		}
	}
	return n
}

// Len returns the number of elements.
func (a Array[T]) Len() int {
	return a.dims[0] * a.dims[1] * a.dims[2] * a.dims[3] * a.dims[4] * a.dims[5] * a.dims[6] * a.dims[7]
}

// Ptr returns the address of an element, given an index for each axis.
func (a Array[T]) Ptr(index ...int) *T {
	intrinsic.Check(len(index) == a.Rank(), "got %d indices for an Array of rank %d", len(index), a.Rank(), 0)
	offset := 0
	for axis, i := range index {
		intrinsic.CheckIndex(i, a.dims[axis], "index %d is out of range for an axis of size %d")
		offset += i * a.strides[axis]
	}
	if len(index) == 0 {
		intrinsic.CheckIndex(0, a.dims[0], "index %d is out of range for an Array of %d elements")
	}
	return advance(a.data, offset)
}

// At returns an element, given an index for each axis.
func (a Array[T]) At(index ...int) T { return *a.Ptr(index...) }

// Set sets an element, given an index for each axis.
func (a Array[T]) Set(v T, index ...int) { *a.Ptr(index...) = v }

// Linear returns the address of element n, counting in the array's order.
func (a Array[T]) Linear(n int) *T {
	intrinsic.CheckIndex(n, a.Len(), "index %d is out of range for an Array of %d elements")
	offset := 0
	for k := range maxRank {
		dim, stride := a.dims[k], a.strides[k]
		if a.order == RowMajor {
			dim, stride = a.dims[maxRank-1-k], a.strides[maxRank-1-k]
		}
		if dim > 1 {
			rest := int(uint(n) / uint(dim))
			offset += (n - rest*dim) * stride
			n = rest
		}
	}
	return advance(a.data, offset)
}

// Values iterates over the elements, in the array's order.
func (a Array[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := range a.Len() {
			if !yield(*a.Linear(n)) {
				return
			}
		}
	}
}

// Range returns the part from start up to end along one axis.
func (a Array[T]) Range(axis, start, end int) Array[T] {
	dim := a.Dim(axis)
	intrinsic.Check(within(start, end, dim), "[%d:%d] is out of range for an axis of size %d", start, end, dim)
	offset := 0
	for k := range maxRank {
		if k == axis {
			offset, a.dims[k] = start*a.strides[k], end-start
		}
	}
	a.data = startOf(a.data, offset, a.Len() == 0)
	return a
}

// ReinterpretArray is [Reinterpret] for an array, whose fastest axis it rescales.
func ReinterpretArray[U, T any](a Array[T]) Array[U] {
	b := Array[U]{recast[U](a.data, a.Len() == 0), a.rank, a.order, a.dims, a.strides}
	if sizeOf[U]() == sizeOf[T]() {
		return b
	}
	intrinsic.Check(a.rank > 0, "cannot reinterpret an Array of rank 0 as elements of another size", 0, 0, 0)
	fastest := a.Rank() - 1
	if a.order == ColMajor {
		fastest = 0
	}
	for k := range maxRank {
		if k == fastest {
			b.dims[k], b.strides[k] = rescale[U, T](a.dims[k]), 1
		} else if a.dims[k] > 1 {
			b.strides[k] = rescale[U, T](a.strides[k])
		}
	}
	return b
}
