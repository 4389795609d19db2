package gpu

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A Matrix is rows by cols elements in column-major order: element (i, j) is at i + j*stride.
// For a parameter of this type, the launcher takes a views.View.
type Matrix[T any] struct {
	data               *T
	rows, cols, stride int
}

// NewMatrix lays a matrix over x, such as shared memory. x must reach the last element.
// An odd stride keeps a warp that reads along a row of shared memory out of bank conflicts.
func NewMatrix[T any](x []T, rows, cols, stride int) Matrix[T] {
	intrinsic.Check(within(0, rows, stride) && stride >= 0 && cols >= 0, "there is no %dx%d Matrix with stride %d", rows, cols, stride)
	if rows == 0 || cols == 0 {
		return Matrix[T]{unsafe.SliceData(x), rows, cols, rows}
	}
	over, before := bits.Mul64(uint64(cols-1), uint64(stride))
	intrinsic.Check(over == 0 && rows <= len(x) && before <= uint64(len(x)-rows), "a Matrix of %d columns with stride %d does not fit %d elements", cols, stride, len(x))
	return Matrix[T]{unsafe.SliceData(x), rows, cols, stride}
}

// Rows returns the number of rows.
func (m Matrix[T]) Rows() int { return m.rows }

// Cols returns the number of columns.
func (m Matrix[T]) Cols() int { return m.cols }

// Stride returns the number of elements from the start of one column to that of the next.
func (m Matrix[T]) Stride() int { return m.stride }

// Len returns the number of elements.
func (m Matrix[T]) Len() int { return m.rows * m.cols }

// Ptr returns the address of element (i, j).
func (m Matrix[T]) Ptr(i, j int) *T {
	intrinsic.CheckIndex(i, m.rows, "row %d is out of range for %d rows")
	intrinsic.CheckIndex(j, m.cols, "column %d is out of range for %d columns")
	var v T // advance is spelled out, so that Go inlines At and Set
	return (*T)(unsafe.Add(unsafe.Pointer(m.data), (i+j*m.stride)*int(unsafe.Sizeof(v))))
}

// At returns element (i, j).
func (m Matrix[T]) At(i, j int) T { return *m.Ptr(i, j) }

// Set sets element (i, j).
func (m Matrix[T]) Set(i, j int, v T) { *m.Ptr(i, j) = v }

// Linear returns the address of element n, counting down each column in turn.
func (m Matrix[T]) Linear(n int) *T {
	intrinsic.CheckIndex(n, m.Len(), "index %d is out of range for a Matrix of %d elements")
	if m.stride != m.rows {
		n += n / m.rows * (m.stride - m.rows)
	}
	return advance(m.data, n)
}

// Values iterates over the elements, down each column in turn.
func (m Matrix[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		for j := range m.cols {
			for i := range m.rows {
				if !yield(m.At(i, j)) {
					return
				}
			}
		}
	}
}

// Col returns column j.
func (m Matrix[T]) Col(j int) []T {
	intrinsic.CheckIndex(j, m.cols, "column %d is out of range for %d columns")
	return unsafe.Slice(startOf(m.data, j*m.stride, m.rows == 0), m.rows)
}

// Range returns rows row0 up to row1 of columns col0 up to col1.
func (m Matrix[T]) Range(row0, row1, col0, col1 int) Matrix[T] {
	intrinsic.Check(within(row0, row1, m.rows), "rows [%d:%d] are out of range for %d rows", row0, row1, m.rows)
	intrinsic.Check(within(col0, col1, m.cols), "columns [%d:%d] are out of range for %d columns", col0, col1, m.cols)
	return Matrix[T]{startOf(m.data, row0+col0*m.stride, row0 == row1 || col0 == col1), row1 - row0, col1 - col0, m.stride}
}

// Chunk returns that many rows of every column, from row offset on.
func (m Matrix[T]) Chunk(offset, rows int) Matrix[T] { return m.Range(offset, offset+rows, 0, m.cols) }

// ReinterpretMatrix is [Reinterpret] for a matrix, whose rows and stride it rescales.
func ReinterpretMatrix[U, T any](m Matrix[T]) Matrix[U] {
	if m.cols <= 1 {
		m.stride = m.rows
	}
	return Matrix[U]{recast[U](m.data, m.Len() == 0), rescale[U, T](m.rows), m.cols, rescale[U, T](m.stride)}
}
