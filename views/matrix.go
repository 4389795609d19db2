package views

import (
	"cmp"
	"iter"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// A View is a [Matrix], or as one column a [Vector] or a [devmem.Slice].
type View[T any] interface {
	Rows() int
	Cols() int
	Err() error

	core.SealedView[T]
}

// A Matrix is rows by cols elements in column-major order: element (i, j) is at i + j*stride.
// The zero Matrix is 0x0.
type Matrix[T any] core.OpaqueView[Matrix[T], T]

func (m Matrix[T]) core() core.Matrix { return core.Open(m) }

func matrix[T any](m core.Matrix) Matrix[T] { return core.Seal[Matrix[T]](m) }

func failedMatrix[T any](err error) Matrix[T] { return matrix[T](core.Matrix{Mem: core.Failed(err)}) }

// matrixResult returns a constructor's results. An error is in the matrix too, for callers that ignore it.
func matrixResult[T any](call string, m core.Matrix, err error) (Matrix[T], error) {
	if err = errs.In(call, cmp.Or(err, m.Mem.Check())); err != nil {
		return failedMatrix[T](err), err
	}
	return matrix[T](m), nil
}

// MatrixOf returns a view as a Matrix.
func MatrixOf[T any](v View[T]) Matrix[T] {
	switch v := v.(type) { // not a method call, which would move v to the heap
	case Matrix[T]:
		return v
	case Vector[T]:
		return v.Matrix()
	case devmem.Slice[T]:
		return matrix[T](core.Open(v).Column(elem.Size[T]()))
	}
	return failedMatrix[T](errNilView)
}

var errNilView = errs.New(driver.ErrArgument, "the view is nil, or is not a Vector, Matrix or Slice value")

// NewMatrix returns mem, which has exactly rows*cols elements, as a dense matrix.
func NewMatrix[T any](mem devmem.Mem[T], rows, cols int) (Matrix[T], error) {
	m, err := denseMatrix(unwrap.Mem(mem), elem.Size[T](), rows, cols)
	return matrixResult[T]("views.NewMatrix", m, err)
}

func denseMatrix(x core.Span, size, rows, cols int) (core.Matrix, error) {
	if err := checkLen(x, rows, cols); err != nil {
		return core.Matrix{}, err
	}
	return core.NewMatrix(x, size, rows, cols, rows)
}

// checkLen refuses memory that has more or fewer elements than the shape.
func checkLen(x core.Span, dims ...int) error {
	n, err := core.Count(dims...)
	if err = cmp.Or(x.Mem.Err(), err); err == nil && n != x.Len {
		return errs.New(devmem.ErrRange, "shape %s has %d elements, but the memory has %d", core.Shape(dims...), n, x.Len)
	}
	return err
}

// NewMatrixStride returns a matrix whose columns start stride elements apart. mem must reach the last element.
func NewMatrixStride[T any](mem devmem.Mem[T], rows, cols, stride int) (Matrix[T], error) {
	m, err := core.NewMatrix(unwrap.Mem(mem), elem.Size[T](), rows, cols, stride)
	return matrixResult[T]("views.NewMatrixStride", m, err)
}

// AllocMatrix returns a dense, zeroed matrix, and the buffer that owns its memory.
func AllocMatrix[T any](s *driver.Stream, rows, cols int) (Matrix[T], *devmem.Buffer[T], error) {
	var m core.Matrix
	buffer, err := allocate[T]("views.AllocMatrix", s, func(x core.Span) (err error) {
		m, err = denseMatrix(x, elem.Size[T](), rows, cols)
		return err
	}, rows, cols)
	if err != nil {
		return failedMatrix[T](err), nil, err
	}
	return matrix[T](m), buffer, nil
}

// allocate makes a zeroed buffer for the shape, and frees it again if shape refuses it.
func allocate[T any](call string, s *driver.Stream, shape func(core.Span) error, dims ...int) (*devmem.Buffer[T], error) {
	n, err := core.Count(dims...)
	if err != nil {
		return nil, result(s, call, err)
	}
	buffer, err := devmem.Alloc[T](s, n)
	if err != nil {
		return nil, result(s, call, err)
	}
	if err := shape(unwrap.Mem(buffer)); err != nil {
		return nil, result(s, call, cmp.Or(err, buffer.Free()))
	}
	return buffer, nil
}

// Rows returns the number of rows.
func (m Matrix[T]) Rows() int { return m.core().Rows }

// Cols returns the number of columns.
func (m Matrix[T]) Cols() int { return m.core().Cols }

// Stride returns the number of elements from the start of one column to that of the next.
func (m Matrix[T]) Stride() int { return m.core().Stride }

// Device returns the device that the memory belongs to, or nil for the zero Matrix.
func (m Matrix[T]) Device() *driver.Device { return (*driver.Device)(m.core().Mem.Device()) }

// Err returns the error that any use of the matrix would give: from slicing, or because the memory was freed.
func (m Matrix[T]) Err() error { return m.core().Mem.Check() }

// ReadOnly returns the matrix with writing refused, through it and through all that is made from it.
func (m Matrix[T]) ReadOnly() Matrix[T] {
	c := m.core()
	c.Mem = c.Mem.ReadOnly()
	return matrix[T](c)
}

// IsReadOnly reports whether writing is refused.
func (m Matrix[T]) IsReadOnly() bool { return m.core().Mem.IsReadOnly() }

// Chunk returns that many rows of every column, from row offset on.
func (m Matrix[T]) Chunk(offset, rows int) Matrix[T] {
	c := m.core()
	if err := checkChunk("Matrix.Chunk", c.Mem, "rows", offset, rows, c.Rows); err != nil {
		return failedMatrix[T](err)
	}
	return matrix[T](c.Sub(offset, 0, rows, c.Cols))
}

func checkChunk(call string, w core.Window, unit string, offset, n, have int) error {
	if w.Err() == nil && (offset < 0 || n < 0 || n > have-offset) {
		return errs.New(devmem.ErrRange, "%s: %d %s from offset %d on do not fit in %d", call, n, unit, offset, have)
	}
	return w.Err()
}

// Range returns rows row0 up to row1 of columns col0 up to col1.
func (m Matrix[T]) Range(row0, row1, col0, col1 int) Matrix[T] {
	c := m.core()
	if err := checkRange("Matrix.Range", c.Mem, row0, row1, col0, col1, c.Rows, c.Cols); err != nil {
		return failedMatrix[T](err)
	}
	return matrix[T](c.Sub(row0, col0, row1-row0, col1-col0))
}

func checkRange(call string, w core.Window, row0, row1, col0, col1, rows, cols int) error {
	if w.Err() == nil && (!inRange(row0, row1, rows) || !inRange(col0, col1, cols)) {
		return errs.New(devmem.ErrRange, "%s: [%d:%d, %d:%d] is out of range for %dx%d", call, row0, row1, col0, col1, rows, cols)
	}
	return w.Err()
}

func inRange(start, end, n int) bool { return 0 <= start && start <= end && end <= n }

// Col returns column j.
func (m Matrix[T]) Col(j int) Vector[T] {
	c := m.core()
	if err := checkIndex("Matrix.Col", c.Mem, "column", j, c.Cols); err != nil {
		return failedVector[T](err)
	}
	return vector[T](c.Sub(0, j, c.Rows, 1))
}

func checkIndex(call string, w core.Window, unit string, i, n int) error {
	if w.Err() == nil && (i < 0 || i >= n) {
		return errs.New(devmem.ErrRange, "%s: %s %d is out of range: there are %d", call, unit, i, n)
	}
	return w.Err()
}

// Columns iterates over the columns, with their indices.
// A matrix that carries an error yields one column that carries it, so that a loop cannot pass over it.
func (m Matrix[T]) Columns() iter.Seq2[int, Vector[T]] {
	return func(yield func(int, Vector[T]) bool) {
		if err := m.core().Mem.Err(); err != nil {
			yield(0, failedVector[T](err))
		}
		for j := range m.Cols() {
			if !yield(j, m.Col(j)) {
				return
			}
		}
	}
}

// Chunks iterates over chunks of that many rows, with their offsets. The last may be shorter.
// An error is yielded as in [Matrix.Columns].
func (m Matrix[T]) Chunks(rows int) iter.Seq2[int, Matrix[T]] {
	return func(yield func(int, Matrix[T]) bool) {
		err := m.core().Mem.Err()
		if err == nil && rows < 1 {
			err = errs.New(devmem.ErrRange, "views.Chunks: a chunk size of %d is less than 1", rows)
		}
		if err != nil {
			yield(0, failedMatrix[T](err))
			return
		}
		for offset, n := 0, 0; offset < m.Rows(); offset += n {
			if n = min(rows, m.Rows()-offset); !yield(offset, m.Chunk(offset, n)) {
				return
			}
		}
	}
}

// Vector returns a matrix without gaps between its columns as one vector, column after column.
func (m Matrix[T]) Vector() Vector[T] {
	c := m.core()
	if c.Mem.Err() == nil && !c.Dense() {
		return failedVector[T](errs.New(devmem.ErrRange, "Matrix.Vector: the %dx%d matrix has stride %d, so it has gaps", c.Rows, c.Cols, c.Stride))
	}
	return vector[T](core.Span{Mem: c.Mem, Len: c.Rows * c.Cols}.Column(elem.Size[T]()))
}

// String gives the type, the shape and the device.
func (m Matrix[T]) String() string {
	c := m.core()
	shape := core.Shape(c.Rows, c.Cols)
	if !c.Dense() {
		shape += " with stride " + core.Shape(c.Stride)
	}
	return core.Describe("Matrix", elem.Name[T](), shape, c.Mem)
}

// Reinterpret returns m as a matrix of U, with the rows and the stride rescaled.
// Each must come to a whole number of U, and the memory must be aligned as U is.
func Reinterpret[U, T any](m Matrix[T]) (Matrix[U], error) {
	const call = "views.Reinterpret"
	c := m.core()
	rows, err := rescale[U](c.Mem, "a column", c.Rows, c.Elem)
	if err != nil {
		return matrixResult[U](call, c, err)
	}
	stride, err := rescale[U](c.Mem, "the stride", c.Stride, c.Elem)
	if c.Cols <= 1 && err != nil { // the stride is never used, so it need not divide
		stride, err = rows, nil
	}
	c.Elem, c.Rows, c.Stride = elem.Size[U](), rows, stride
	return matrixResult[U](call, c, err)
}

// rescale returns how many U make up n elements of the given size.
func rescale[U any](w core.Window, part string, n, size int) (int, error) {
	bytes, ok := elem.Mul(n, size)
	if !ok {
		return 0, errs.New(devmem.ErrRange, "the size of %s, %d elements of %d bytes, overflows", part, n, size)
	}
	return core.Rescale[U](w, part, bytes)
}
