package core

import (
	"strconv"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core/overlap"
)

// A Span is a run of elements: what devmem's Slice and Host carry.
type Span struct {
	Mem Window
	Len int
}

// Range returns elements start to end of a span whose elements have the given size.
// call names the method in the error that the result may carry.
func (x Span) Range(call string, size, start, end int) Span {
	if x.Mem.err != nil {
		return x
	}
	if start < 0 || end < start || end > x.Len {
		return Span{Mem: Failed(errs.New(errs.Range, "%s: [%d:%d] is out of range for length %d", call, start, end, x.Len))}
	}
	return Span{x.Mem.Sub(start*size, (end-start)*size), end - start}
}

// Column returns the span as a matrix of one column.
func (x Span) Column(size int) Matrix {
	return Matrix{Mem: x.Mem, Elem: size, Rows: x.Len, Cols: 1, Stride: x.Len}
}

// A Matrix is a column-major shape over memory: what views' Vector and Matrix carry.
// Elem is 0 in the zero Matrix, and for elements of no size.
type Matrix struct {
	Mem    Window // from the first element to the last
	Elem   int    // bytes
	Rows   int
	Cols   int
	Stride int // elements from one column to the next; at least Rows
}

// ByteColumn returns w as one column of bytes.
func ByteColumn(w Window) Matrix {
	return Matrix{Mem: w, Elem: 1, Rows: w.size, Cols: 1, Stride: w.size}
}

// NewMatrix lays a matrix over the start of x, which must reach the last element.
func NewMatrix(x Span, size, rows, cols, stride int) (Matrix, error) {
	if x.Mem.err != nil {
		return Matrix{}, x.Mem.err
	}
	if _, err := Count(rows, cols); err != nil {
		return Matrix{}, err
	}
	if stride < rows {
		return Matrix{}, errs.New(errs.Range, "stride %d is less than the %d rows", stride, rows)
	}
	need := 0
	if rows > 0 && cols > 0 {
		before, ok := elem.Mul(cols-1, stride)
		if need = before + rows; !ok || need < 0 {
			return Matrix{}, errs.New(errs.Range, "the size of a %dx%d matrix with stride %d overflows", rows, cols, stride)
		}
	}
	if _, ok := elem.Mul(stride, size); !ok {
		return Matrix{}, errs.New(errs.Range, "a stride of %d elements of %d bytes overflows", stride, size)
	}
	if x.Len < need {
		return Matrix{}, errs.New(errs.Range, "a %dx%d matrix with stride %d needs %d elements, but the memory has %d", rows, cols, stride, need, x.Len)
	}
	return Matrix{Mem: x.Mem.Sub(0, need*size), Elem: size, Rows: rows, Cols: cols, Stride: stride}, nil
}

// Count returns the number of elements in a shape, refusing negative sizes and a product that overflows.
func Count(dims ...int) (int, error) {
	n, empty := 1, false
	for _, dim := range dims {
		if dim < 0 {
			return 0, errs.New(errs.Range, "shape %s has a negative size", Shape(dims...))
		}
		empty = empty || dim == 0
	}
	if empty {
		return 0, nil
	}
	for _, dim := range dims {
		var ok bool
		if n, ok = elem.Mul(n, dim); !ok {
			return 0, errs.New(errs.Range, "the size of shape %s overflows", Shape(dims...))
		}
	}
	return n, nil
}

// Shape formats sizes as in "3x4".
func Shape(dims ...int) string {
	if len(dims) == 0 {
		return "()"
	}
	text := strconv.Itoa(dims[0])
	for _, dim := range dims[1:] {
		text += "x" + strconv.Itoa(dim)
	}
	return text
}

// Empty reports whether the matrix has no bytes.
func (m Matrix) Empty() bool { return m.Mem.size == 0 }

// Dense reports whether the columns follow each other without gaps.
func (m Matrix) Dense() bool { return m.Cols <= 1 || m.Stride == m.Rows || m.Empty() }

// Overlaps reports whether two matrices have a byte in common.
func (m *Matrix) Overlaps(x *Matrix) bool {
	return m.Mem.Overlaps(x.Mem) && overlap.New(m.Mem.Addr(), m.Rows*m.Elem, m.columns()).
		Intersects(overlap.New(x.Mem.Addr(), x.Rows*x.Elem, x.columns()))
}

func (m *Matrix) columns() overlap.Level {
	return overlap.Level{Count: m.Cols, Stride: m.Stride * m.Elem}
}

// layout returns the bytes of a matrix that is not empty.
func (m *Matrix) layout() overlap.Layout {
	return overlap.New(m.Mem.Addr(), m.Rows*m.Elem, m.columns())
}

// Sub returns rows by cols elements from (row, col) on. The caller has checked the range.
func (m Matrix) Sub(row, col, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		m.Mem = m.Mem.Sub(0, 0)
	} else {
		m.Mem = m.Mem.Sub((col*m.Stride+row)*m.Elem, ((cols-1)*m.Stride+rows)*m.Elem)
	}
	m.Rows, m.Cols = rows, cols
	return m
}

// Planar is a matrix of elements of several limbs, with each limb in a matrix of its own: what views.Planar carries.
type Planar struct {
	Mem                Window // from the first limb to the last
	Elem               int    // bytes in a limb
	Rows, Cols, Stride int
	Limbs, PlaneStride int // strides are in limbs
}

// Plane returns the matrix of limb k, which is in range.
func (p Planar) Plane(k int) Matrix {
	m := Matrix{Mem: p.Mem.Sub(k*p.PlaneStride*p.Elem, 0), Elem: p.Elem, Rows: p.Rows, Cols: p.Cols, Stride: p.Stride}
	if p.Mem.size > 0 {
		m.Mem.size = ((p.Cols-1)*p.Stride + p.Rows) * p.Elem
	}
	return m
}

// MaxRank is the most dimensions that an Array has.
const MaxRank = 8

// An Array is a shape of up to MaxRank dimensions over memory: what views.Array carries.
// Strides grow from the fastest axis, whose stride is 1, to the slowest, and no two elements overlap.
type Array struct {
	Mem      Window // from the first element to the last
	Elem     int    // bytes
	Rank     int
	ColMajor bool // axis 0 is the fastest; otherwise the last is
	Dims     [MaxRank]int
	Strides  [MaxRank]int // elements
}

// Axis returns the k-th fastest axis.
func (a *Array) Axis(k int) int {
	if a.ColMajor {
		return k
	}
	return a.Rank - 1 - k
}
