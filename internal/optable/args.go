package optable

import (
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/views"
)

// Element stands in for the element types of every size up to its own. Package ops takes the size from a view and
// not from its type, and an instantiation of the views for each size would add minutes to a build.
type Element [600]byte

// Args are the arguments of one call, made beforehand so that a benchmark times only the call.
type Args struct {
	Dst, Src Operand
	A, B     int
	Axes     []int
	Indices  devmem.Span[uint32]
	Value    Element // for an operation with no src: the start of the pattern verify.Source
}

// Args returns the case's arguments, except for the Indices.
func (c Case) Args(dst, src Operand) *Args {
	a := &Args{Dst: dst, Src: src, A: c.A, B: c.B, Axes: c.Axes}
	verify.Source.Read(a.Value[:], 0)
	return a
}

// An Operand is one piece of memory in each form that its rank allows. An operation takes the form that it needs.
type Operand struct {
	Matrix views.Matrix[Element]
	Span   devmem.Host[Element] // the memory of a dense Matrix
	Planar views.Planar[Element]
	Array  views.Array[Element]
}

// Strided is a shape and how it lies in memory.
type Strided struct {
	Shape
	Strides  []int // in elements
	RowMajor bool  // the last axis is the fastest
}

// Offset returns the bytes from the first element to the one at index.
func (l Strided) Offset(index ...int) int {
	n := 0
	for k, i := range index {
		n += i * l.Strides[k]
	}
	return n * l.Elem
}

// Extent returns the bytes from the first element to the end of the last.
func (l Strided) Extent() int {
	n := 1
	for k, dim := range l.Dims {
		if dim == 0 {
			return 0
		}
		n += (dim - 1) * l.Strides[k]
	}
	return n * l.Elem
}

// Operand returns the operand in mem, which has exactly its Extent.
func (l Strided) Operand(mem core.Window) (o Operand) {
	a := core.Array{Mem: mem, Elem: l.Elem, Rank: len(l.Dims), ColMajor: !l.RowMajor}
	copy(a.Dims[:], l.Dims)
	copy(a.Strides[:], l.Strides)
	o.Array = core.Seal[views.Array[Element]](a)
	rows, cols, stride := a.Dims[0], a.Dims[1], a.Strides[1]
	switch {
	case l.RowMajor:
	case a.Rank == 2:
		o.Matrix = core.Seal[views.Matrix[Element]](core.Matrix{Mem: mem, Elem: l.Elem, Rows: rows, Cols: cols, Stride: stride})
		o.Span = core.Seal[devmem.Host[Element]](core.Span{Mem: mem, Len: rows * cols})
	case a.Rank == 3:
		o.Planar = core.Seal[views.Planar[Element]](core.Planar{
			Mem: mem, Elem: l.Elem, Rows: rows, Cols: cols, Stride: stride, Limbs: a.Dims[2], PlaneStride: a.Strides[2],
		})
	}
	return o
}
