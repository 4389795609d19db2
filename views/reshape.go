package views

import (
	"cmp"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// mergedAxes is an array's shape with neighbouring axes merged wherever no gap lies between them, fastest first.
// Each merged axis is a run of evenly spaced elements. The first has stride 1, even if that leaves it one element long.
type mergedAxes struct {
	count         int
	dims, strides [core.MaxRank + 1]int
}

// mergeAxes merges the axes of an array that is not empty.
func mergeAxes(a *core.Array) mergedAxes {
	r := mergedAxes{count: 1}
	r.dims[0], r.strides[0] = 1, 1
	for k := range a.Rank {
		dim, stride := a.Dims[a.Axis(k)], a.Strides[a.Axis(k)]
		switch last := r.count - 1; {
		case dim == 1:
		case stride == r.dims[last]*r.strides[last]:
			r.dims[last] *= dim
		default:
			r.dims[r.count], r.strides[r.count] = dim, stride
			r.count++
		}
	}
	return r
}

// Reshape returns the same elements, in the same order, with other dimensions. One may be -1, for what is left.
// It moves no data, so the result carries an error if a new dimension would span a gap that Range left.
func (a Array[T]) Reshape(dims ...int) Array[T] {
	c, err := a.reshape(dims)
	if err != nil {
		return failedArray[T](cmp.Or(a.core().Mem.Err(), errs.In("Array.Reshape", err)))
	}
	return core.Seal[Array[T]](c)
}

func (a Array[T]) reshape(dims []int) (core.Array, error) {
	old, n := a.core(), a.Len()
	var onStack [core.MaxRank]int
	dims = inferDim(append(onStack[:0], dims...), n)
	c, err := denseArray(core.Span{Mem: old.Mem, Len: n}, elem.Size[T](), a.Order(), dims)
	if err != nil || n == 0 {
		return c, err
	}
	r := mergeAxes(&old)
	run, taken := 0, 1 // how many elements of this run the faster axes cover
	for k := range c.Rank {
		axis := c.Axis(k)
		if taken == r.dims[run] && c.Dims[axis] > 1 {
			run, taken = run+1, 1
		}
		c.Strides[axis] = taken * r.strides[run]
		if taken *= c.Dims[axis]; r.dims[run]%taken != 0 || k == 0 && run > 0 {
			return c, errs.New(devmem.ErrRange, "%s has gaps that keep it from being seen as %s; copy it to a dense array first",
				core.Shape(old.Dims[:old.Rank]...), core.Shape(dims...))
		}
	}
	return c, nil
}

// inferDim replaces a lone -1 by the size that makes n elements, if there is one.
func inferDim(dims []int, n int) []int {
	for axis, dim := range dims {
		if dim != -1 {
			continue
		}
		dims[axis] = 1
		if others, err := core.Count(dims...); err == nil && others > 0 && n%others == 0 {
			dims[axis] = n / others
		} else {
			dims[axis] = -1
		}
		break
	}
	return dims
}

// Matrix returns the array with its fastest axis as the rows, and all others together as the columns.
// So a column-major R×C array is the R×C matrix, and a row-major H×W array the W×H matrix.
// The result carries an error if the columns are not evenly spaced.
func (a Array[T]) Matrix() Matrix[T] {
	c := a.core()
	m := core.Matrix{Mem: c.Mem, Elem: c.Elem, Rows: 1, Cols: 1, Stride: 1}
	if c.Rank > 0 {
		m.Rows = c.Dims[c.Axis(0)]
		m.Stride = m.Rows
	}
	if c.Rank > 1 {
		m.Stride = max(m.Rows, c.Strides[c.Axis(1)])
	}
	for k := 1; k < c.Rank; k++ {
		dim, stride := c.Dims[c.Axis(k)], c.Strides[c.Axis(k)]
		if m.Cols == 1 && dim > 1 {
			m.Stride = max(m.Rows, stride)
		}
		cols, ok := elem.Mul(m.Cols, dim)
		if !ok || dim > 1 && stride != m.Cols*m.Stride && !m.Empty() {
			return failedMatrix[T](errs.New(devmem.ErrRange, "Array.Matrix: the columns of %s are not evenly spaced", core.Shape(c.Dims[:c.Rank]...)))
		}
		m.Cols = cols
	}
	return matrix[T](m)
}

// Array returns the matrix as an array of two dimensions, with no data moved:
// rows by cols if column-major, and cols by rows if row-major.
func (m Matrix[T]) Array(order Order) Array[T] {
	c := m.core()
	a, err := denseArray(core.Span{Mem: c.Mem}, elem.Size[T](), order, []int{0, 0})
	if err != nil {
		return failedArray[T](cmp.Or(c.Mem.Err(), errs.In("Matrix.Array", err)))
	}
	a.Dims[a.Axis(0)], a.Dims[a.Axis(1)], a.Strides[a.Axis(1)] = c.Rows, c.Cols, c.Stride
	return core.Seal[Array[T]](a)
}

// matrices iterates over the fewest matrices that hold the array's elements in its order.
func (a Array[T]) matrices(yield func(Matrix[T]) bool) {
	c := a.core()
	if a.Len() == 0 {
		yield(matrix[T](core.Matrix{Mem: c.Mem}))
		return
	}
	r := mergeAxes(&c)
	m := core.Matrix{Elem: c.Elem, Rows: r.dims[0], Cols: 1, Stride: r.dims[0]}
	if r.count > 1 {
		m.Cols, m.Stride = r.dims[1], r.strides[1]
	}
	for i := range a.Len() / (m.Rows * m.Cols) {
		offset := 0
		for run := 2; run < r.count; run++ {
			offset += i % r.dims[run] * r.strides[run]
			i /= r.dims[run]
		}
		m.Mem = c.Mem.Sub(offset*c.Elem, ((m.Cols-1)*m.Stride+m.Rows)*c.Elem)
		if !yield(matrix[T](m)) {
			return
		}
	}
}

// ReinterpretArray returns a as an array of U, with the fastest dimension rescaled, as [Reinterpret] does the rows.
func ReinterpretArray[U, T any](a Array[T]) (Array[U], error) {
	const call = "views.ReinterpretArray"
	c := a.core()
	fastest := 1
	if c.Rank > 0 {
		fastest = c.Dims[c.Axis(0)]
	}
	n, err := rescale[U](c.Mem, "the fastest dimension", fastest, elem.Size[T]())
	if c.Rank > 0 {
		c.Dims[c.Axis(0)] = n
	} else if err == nil && n != 1 {
		err = errs.New(devmem.ErrRange, "the array has no dimension to rescale")
	}
	for k := 1; k < c.Rank && err == nil; k++ {
		axis, inner := c.Axis(k), c.Axis(k-1)
		c.Strides[axis], err = rescale[U](c.Mem, "a stride", c.Strides[axis], elem.Size[T]())
		if c.Dims[axis] <= 1 && err != nil { // the stride is never used, so it need not divide
			c.Strides[axis], err = c.Dims[inner]*c.Strides[inner], nil
		}
	}
	c.Elem = elem.Size[U]()
	return arrayResult[U](call, c, err)
}
