package gpu

import "github.com/purecuda/purecuda/internal/kernel/intrinsic"

// A Wrapping is a matrix that repeats without end in every direction: a views.Wrapping.
// Index -1 is the last row or column.
type Wrapping[T any] struct {
	data       *T
	stride     int
	rows, cols uint32
}

// Rows returns the number of rows in one period.
func (w Wrapping[T]) Rows() int { return int(w.rows) }

// Cols returns the number of columns in one period.
func (w Wrapping[T]) Cols() int { return int(w.cols) }

// Matrix returns one period.
func (w Wrapping[T]) Matrix() Matrix[T] { return Matrix[T]{w.data, w.Rows(), w.Cols(), w.stride} }

// Ptr returns the address of element (i, j). It panics only if the view is empty.
func (w Wrapping[T]) Ptr(i, j int) *T {
	return advance(w.data, wrap(i, w.Rows())+wrap(j, w.Cols())*w.stride)
}

// At returns element (i, j).
func (w Wrapping[T]) At(i, j int) T { return *w.Ptr(i, j) }

// Set sets element (i, j).
func (w Wrapping[T]) Set(i, j int, v T) { *w.Ptr(i, j) = v }

// Linear is [Matrix.Linear], modulo the number of elements.
func (w Wrapping[T]) Linear(n int) *T { return w.Matrix().Linear(wrap(n, w.Matrix().Len())) }

// wrap returns i modulo n, without a division where i is in range.
func wrap(i, n int) int {
	if uint(i) < uint(n) {
		return i
	}
	intrinsic.Check(n != 0, "index %d is out of range for an empty Wrapping", i, 0, 0)
	if i %= n; i < 0 {
		i += n
	}
	return i
}
