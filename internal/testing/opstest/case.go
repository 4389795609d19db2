// Package opstest runs the cases of package optable on a device, and checks them against its plain loops.
package opstest

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable"
)

// A Placement says how an operand lies in its memory.
type Placement struct {
	ByteOffset int // from an aligned address to the first element
	Gap        int // elements after each column, and after each higher dimension
}

// place lays out an operand.
func (p Placement) place(shape optable.Shape, kind optable.Kind, rowMajor bool) Operand {
	rank := len(shape.Dims)
	o := Operand{optable.Strided{Shape: shape, Strides: make([]int, rank), RowMajor: rowMajor && kind == optable.Array}, p.ByteOffset}
	if kind.IsDense() {
		p.Gap = 0
	}
	for k, stride := 0, 1; k < rank; k++ {
		axis := k
		if o.RowMajor {
			axis = rank - 1 - k
		}
		o.Strides[axis], stride = stride, stride*shape.Dims[axis]+p.Gap
	}
	return o
}

// An Operand is the layout of dst or src.
type Operand struct {
	optable.Strided
	ByteOffset int
}

// A Case is a case of the table with its operands laid out.
type Case struct {
	Spec     optable.Case
	Dst, Src Operand
}

func (c Case) String() string {
	s := c.Spec
	return fmt.Sprintf("%s (a=%d b=%d axes=%v, %v memory) dst %+v src %+v", s.Op, s.A, s.B, s.Axes, s.Memory, c.Dst, c.Src)
}

// New lays out a case by its own element size and placements, as the benchmark does. Its arrays are row-major.
func New(spec optable.Case) Case {
	dst, src := spec.Shapes()
	return newCase(spec, Placement{spec.Dst.Offset * dst.Elem, spec.Dst.Gap}, Placement{spec.Src.Offset * src.Elem, spec.Src.Gap}, true)
}

func newCase(spec optable.Case, dstAt, srcAt Placement, rowMajor bool) Case {
	op := spec.Op.Operation()
	if op.Indexed && spec.Indices == nil {
		for k := range spec.A {
			spec.Indices = append(spec.Indices, uint32((k*k+7*k)%spec.Choices())) // out of order, and with repeats
		}
	}
	srcKind := op.Src
	if srcKind == optable.InPlace {
		srcKind, srcAt = op.Dst, dstAt
	}
	dst, src := spec.Shapes()
	return Case{spec, dstAt.place(dst, op.Dst, rowMajor), srcAt.place(src, srcKind, rowMajor)}
}

// A Setup lays out many cases alike, with any element size and at any byte. Its arrays are column-major.
type Setup struct {
	Size     int // bytes in an element
	Dst, Src Placement
}

// Place lays out a case, whose own element size and placements do not count.
func (u Setup) Place(spec optable.Case) Case {
	spec.Elem = u.Size
	return newCase(spec, u.Dst, u.Src, false)
}

// Case is Place for a case that has only Rows and Cols, and perhaps A and B.
func (u Setup) Case(op optable.Op, rows, cols int, aAndB ...int) Case {
	var n [2]int
	copy(n[:], aAndB)
	return u.Place(optable.Case{Op: op, Rows: rows, Cols: cols, A: n[0], B: n[1]})
}

// Args returns the arguments for operands at the start of dst and src, without the Indices.
// In place, src is not used. Memory that carries an error gives an operand without a shape, as slicing does.
func (c Case) Args(dst, src core.Window) *optable.Args {
	switch c.Spec.Op.Operation().Src {
	case optable.InPlace:
		src = dst
	case optable.None:
		return c.Spec.Args(c.Dst.in(dst), optable.Operand{})
	}
	return c.Spec.Args(c.Dst.in(dst), c.Src.in(src))
}

func (o Operand) in(mem core.Window) optable.Operand {
	if mem.Err() != nil {
		o.Dims = make([]int, len(o.Dims))
		return o.Operand(mem)
	}
	return o.Operand(mem.Sub(0, o.Extent()))
}
