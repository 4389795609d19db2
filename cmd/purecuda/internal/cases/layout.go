package cases

import "github.com/purecuda/purecuda/cmd/purecuda/internal/verify"

// burst is how many bytes memory moves at once.
const burst = 64

// A Layout is a column-major matrix in a block of memory of its own, with guards on both sides.
type Layout struct {
	Elem               int // bytes
	Rows, Cols, Stride int
	Start              int // bytes from the start of the block to the first element
}

// Extent returns the number of bytes from the first element to the end of the last.
func (l Layout) Extent() int { return max(0, ((l.Cols-1)*l.Stride+l.Rows)*l.Elem) }

// Block returns the size of the block, a multiple of a burst.
func (l Layout) Block() int { return ceilDiv(l.Start+l.Extent()+verify.Guard, burst) * burst }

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

// touched returns the bytes that a pass over the matrix moves: with gaps, those of every burst that holds a part of it.
func (l Layout) touched() int {
	column, pitch := l.Rows*l.Elem, l.Stride*l.Elem
	if column == 0 {
		return 0
	}
	if pitch-column < burst || l.Cols == 1 {
		return l.Extent()
	}
	total := 0
	for j := range min(l.Cols, burst) { // column j+64 is aligned as column j is
		bursts := ceilDiv((l.Start+j*pitch)%burst+column, burst)
		total += bursts * burst * ceilDiv(l.Cols-j, burst)
	}
	return total
}

// sampled returns the bytes that reading n elements from rows a multiple of step apart moves, but no more than all there is.
// Each takes a burst, or two if it straddles them, which is counted by its average.
func (l Layout) sampled(n, step int) int {
	places := l.Start | step*l.Elem | l.Stride*l.Elem | burst
	aligned := places & -places
	return min(l.touched(), product(n, burst+(l.Elem-1)/aligned*aligned))
}

// Strides returns the strides of a row-major array whose last axis is the matrix's columns.
func (l Layout) Strides(dims []int) []int {
	strides := make([]int, len(dims))
	for k, stride := len(dims)-1, 1; k >= 0; k-- {
		strides[k] = stride
		if stride *= dims[k]; k == len(dims)-1 {
			stride = l.Stride
		}
	}
	return strides
}
