package views

import (
	"iter"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// A Vector is a run of elements: one column. The zero Vector is empty.
// It also serves as a [devmem.Mem], and so as a [devmem.Span].
type Vector[T any] core.OpaqueColumn[Vector[T], core.Matrix, T]

func (v Vector[T]) core() core.Matrix {
	c := core.Open(v)
	c.Cols = 1 // in the zero Vector too
	return c
}

func vector[T any](m core.Matrix) Vector[T] { return core.Seal[Vector[T]](m) }

func failedVector[T any](err error) Vector[T] { return vector[T](core.Matrix{Mem: core.Failed(err)}) }

// NewVector returns mem as a vector. That is also how a buffer or a variable serves as a matrix of one column.
func NewVector[T any](mem devmem.Mem[T]) Vector[T] {
	return vector[T](unwrap.Mem(mem).Column(elem.Size[T]()))
}

// Len returns the number of elements.
func (v Vector[T]) Len() int { return v.core().Rows }

// Rows returns the number of elements.
func (v Vector[T]) Rows() int { return v.Len() }

// Cols returns 1.
func (v Vector[T]) Cols() int { return 1 }

// Stride returns the length of the vector that v is a chunk of, or the stride of the matrix that it is a column of.
func (v Vector[T]) Stride() int { return v.core().Stride }

// SizeBytes is [devmem.Slice.SizeBytes].
func (v Vector[T]) SizeBytes() int { return v.Slice().SizeBytes() }

// Empty is [devmem.Slice.Empty].
func (v Vector[T]) Empty() bool { return v.Len() == 0 }

// OnDevice returns true.
func (v Vector[T]) OnDevice() bool { return true }

// Ptr is [devmem.Slice.Ptr].
func (v Vector[T]) Ptr() uint64 { return v.Slice().Ptr() }

// Device is [Matrix.Device].
func (v Vector[T]) Device() *driver.Device { return v.Matrix().Device() }

// Err is [Matrix.Err].
func (v Vector[T]) Err() error { return v.Matrix().Err() }

// ReadOnly is [Matrix.ReadOnly].
func (v Vector[T]) ReadOnly() Vector[T] { return vector[T](v.Matrix().ReadOnly().core()) }

// IsReadOnly is [Matrix.IsReadOnly].
func (v Vector[T]) IsReadOnly() bool { return v.Matrix().IsReadOnly() }

// Chunk returns n elements from offset on.
func (v Vector[T]) Chunk(offset, n int) Vector[T] {
	c := v.core()
	if err := checkChunk("Vector.Chunk", c.Mem, "elements", offset, n, c.Rows); err != nil {
		return failedVector[T](err)
	}
	return vector[T](c.Sub(offset, 0, n, 1))
}

// Range returns the elements from start up to end.
func (v Vector[T]) Range(start, end int) Vector[T] {
	c := v.core()
	x := core.Span{Mem: c.Mem, Len: c.Rows}.Range("Vector.Range", c.Elem, start, end)
	c.Mem, c.Rows = x.Mem, x.Len
	return vector[T](c)
}

// Chunks is [Matrix.Chunks].
func (v Vector[T]) Chunks(n int) iter.Seq2[int, Vector[T]] {
	return func(yield func(int, Vector[T]) bool) {
		v.Matrix().Chunks(n)(func(offset int, m Matrix[T]) bool { return yield(offset, vector[T](m.core())) })
	}
}

// Slice returns the vector's memory.
func (v Vector[T]) Slice() devmem.Slice[T] {
	return unwrap.Slice[T](core.Span{Mem: v.core().Mem, Len: v.Len()})
}

// Matrix returns the vector as a matrix of one column.
func (v Vector[T]) Matrix() Matrix[T] { return matrix[T](v.core()) }

// CopyFrom is [Matrix.CopyFrom].
func (v Vector[T]) CopyFrom(s *driver.Stream, host []T) error {
	return result(s, "Vector.CopyFrom", v.Matrix().copyDense(s, intoView, pageable(host)))
}

// CopyTo is [Matrix.CopyTo].
func (v Vector[T]) CopyTo(s *driver.Stream, host []T) error {
	return result(s, "Vector.CopyTo", v.Matrix().copyDense(s, outOfView, pageable(host)))
}

// Download is [Matrix.Download].
func (v Vector[T]) Download(s *driver.Stream) ([]T, error) {
	return v.Matrix().download(s, "Vector.Download")
}

// At is [Matrix.At].
func (v Vector[T]) At(s *driver.Stream, i int) (T, error) {
	return v.Matrix().element(i, 0).get(s, "Vector.At")
}

// Set is [Matrix.Set].
func (v Vector[T]) Set(s *driver.Stream, i int, value T) error {
	return v.Matrix().element(i, 0).set(s, "Vector.Set", value)
}

// Values is [Matrix.Values].
func (v Vector[T]) Values(s *driver.Stream) iter.Seq2[T, error] { return v.Matrix().Values(s) }

// String gives the type, the length and the device.
func (v Vector[T]) String() string {
	return core.Describe("Vector", elem.Name[T](), core.Shape(v.Len()), v.core().Mem)
}
