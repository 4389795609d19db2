package optable

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

// burst is the bytes of one DRAM burst: the least that memory moves at once.
const burst = 64

// A Layout is a column-major matrix in a buffer of its own, with guard bytes on both sides.
// A row-major array counts as the matrix whose columns are its last axis.
type Layout struct {
	Elem               int // bytes
	Rows, Cols, Stride int
	Start              int // bytes from the start of the buffer to the first element
}

// newLayout places an operand, and reports whether it is within MaxBytes.
func newLayout(s Shape, kind Kind, at Placement) (l Layout, fits bool) {
	last := len(s.Dims) - 1
	rows, cols := s.Dims[0], s.Dims[last]
	if kind == Array {
		rows, cols = s.Dims[last], product(s.Dims[:last]...)
	}
	l = Layout{Elem: s.Elem, Rows: rows, Cols: cols, Stride: rows + at.Gap, Start: verify.Guard + at.Offset*s.Elem}
	return l, product(s.Elem, l.Stride, cols)+product(s.Elem, at.Offset) <= MaxBytes
}

// strided returns the operand that newLayout placed.
func (l Layout) strided(s Shape, kind Kind) Strided {
	if kind == Array {
		return Strided{s, l.arrayStrides(s.Dims), true}
	}
	return Strided{Shape{l.Elem, []int{l.Rows, l.Cols}}, []int{1, l.Stride}, false}
}

// Extent returns the number of bytes from the first element to the end of the last.
func (l Layout) Extent() int { return max(0, ((l.Cols-1)*l.Stride+l.Rows)*l.Elem) }

// BufferSize returns the bytes in the buffer, a multiple of a burst.
func (l Layout) BufferSize() int { return intmath.RoundUp(l.Start+l.Extent()+verify.Guard, burst) }

// part returns the top left corner.
func (l Layout) part(rows, cols int) Layout {
	l.Rows, l.Cols = min(rows, l.Rows), min(cols, l.Cols)
	return l
}

// below returns the rows from that one on.
func (l Layout) below(row int) Layout {
	l.Rows, l.Start = l.Rows-row, l.Start+row*l.Elem
	return l
}

// Touched returns the bytes that a pass over the matrix moves: with gaps, those of every burst that holds a part of it.
func (l Layout) Touched() int {
	column, pitch := l.Rows*l.Elem, l.Stride*l.Elem
	if column == 0 {
		return 0
	}
	if pitch-column < burst || l.Cols == 1 {
		return l.Extent()
	}
	total := 0
	for j := range min(l.Cols, burst) { // column j+64 is aligned as column j is
		bursts := intmath.CeilDiv((l.Start+j*pitch)%burst+column, burst)
		total += bursts * burst * intmath.CeilDiv(l.Cols-j, burst)
	}
	return total
}

// sampled returns the bytes that memory moves to read n elements whose rows are multiples of step, but at most the
// whole matrix. An element costs one burst, or two if it crosses the end of one; this takes the average over all the
// positions in a burst that the alignment allows.
func (l Layout) sampled(n, step int) int {
	places := l.Start | step*l.Elem | l.Stride*l.Elem | burst
	aligned := places & -places
	return min(l.Touched(), product(n, burst+(l.Elem-1)/aligned*aligned))
}

// columnBursts returns the bytes that memory moves to read one column, on average.
func (l Layout) columnBursts() int {
	places := l.Start | l.Stride*l.Elem | burst
	aligned := places & -places
	return burst + (l.Rows*l.Elem-1)/aligned*aligned
}

// arrayStrides returns the strides of a row-major array whose last axis is the matrix's columns.
func (l Layout) arrayStrides(dims []int) []int {
	strides := make([]int, len(dims))
	for k, stride := len(dims)-1, 1; k >= 0; k-- {
		strides[k] = stride
		if stride *= dims[k]; k == len(dims)-1 {
			stride = l.Stride
		}
	}
	return strides
}
