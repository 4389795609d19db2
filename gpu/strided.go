package gpu

import (
	"unsafe"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A PtrAndStride is a matrix whose shape the kernel learns some other way: a views.PtrAndStride.
// A row is checked against the stride, and an element against the end of the memory.
type PtrAndStride[T any] struct {
	data        *T
	stride, len int
}

// Stride returns the number of elements from the start of one column to that of the next.
func (p PtrAndStride[T]) Stride() int { return p.stride }

// Ptr returns the address of element (i, j).
func (p PtrAndStride[T]) Ptr(i, j int) *T {
	intrinsic.CheckIndex(i, p.stride, "row %d is out of range for a stride of %d")
	n := i + j*p.stride
	intrinsic.Check(uint(j) < uint(p.len) && uint(n) < uint(p.len), "index (%d, %d) is out of range for a PtrAndStride over %d elements", i, j, p.len)
	return advance(p.data, n)
}

// At returns element (i, j).
func (p PtrAndStride[T]) At(i, j int) T { return *p.Ptr(i, j) }

// Set sets element (i, j).
func (p PtrAndStride[T]) Set(i, j int, v T) { *p.Ptr(i, j) = v }

// Matrix gives the view its shape.
func (p PtrAndStride[T]) Matrix(rows, cols int) Matrix[T] {
	return NewMatrix(unsafe.Slice(p.data, p.len), rows, cols, p.stride)
}
