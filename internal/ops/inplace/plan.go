// Package inplace plans the transposition of a dense matrix in its own memory, as a few dozen large transposes and
// copies through a small scratch buffer. Any device can run a plan with its ordinary, coalesced kernels.
//
// A wide matrix is cut into bands of whole columns, each as large as the scratch. Every band is transposed into
// the place of the next, and the last into the scratch: one pass. Each column of the result now exists, in long
// pieces, one in every band. The result is then written from front to back out of those pieces: a second pass.
// Pieces that are in the way are first evicted to places that have been emptied: less than a third pass.
// A tall matrix takes the same steps backwards.
package inplace

import "slices"

// A Rect is a column-major matrix inside the matrix or the scratch.
type Rect struct {
	Scratch                    bool
	Offset, Rows, Cols, Stride int // in the plan's elements
}

// End returns the offset after the last element.
func (r Rect) End() int { return r.Offset + (r.Cols-1)*r.Stride + r.Rows }

// A Move copies Src to Dst, or transposes it.
type Move struct{ Dst, Src Rect }

// A Step is moves that can run at once: none of them writes what another reads or writes.
type Step struct {
	Transposes bool // then there is one move
	Moves      []Move
}

// A Plan is steps to be taken in order.
type Plan struct {
	Elem    int // bytes in the elements that the plan counts in
	Scratch int // bytes
	Steps   []Step
}

// ScratchLimit returns the scratch bytes that a matrix of that many bytes may use.
func ScratchLimit(bytes int) int { return max(bytes/20, 64<<20) }

// New plans for a dense matrix with elements of elem bytes, with at most limit bytes of scratch: at least one.
func New(rows, cols, elem, limit int) Plan {
	if rows <= 1 || cols <= 1 || elem == 0 {
		return Plan{Elem: elem}
	}
	if rows*cols*elem <= limit {
		return throughScratch(rows, cols, elem)
	}
	plan, ok := byBands(min(rows, cols), max(rows, cols), elem, limit)
	if !ok {
		return byCycles(rows, cols, elem, limit)
	}
	if rows > cols {
		plan.reverse()
	}
	return plan
}

func throughScratch(rows, cols, elem int) Plan {
	p := Plan{Elem: elem, Scratch: rows * cols * elem}
	p.transpose(dense(true, 0, cols, rows), dense(false, 0, rows, cols))
	p.copy(Move{dense(false, 0, rows*cols, 1), dense(true, 0, rows*cols, 1)})
	return p
}

func dense(scratch bool, offset, rows, cols int) Rect { return Rect{scratch, offset, rows, cols, rows} }

func (p *Plan) transpose(dst, src Rect) { p.Steps = append(p.Steps, Step{true, []Move{{dst, src}}}) }

func (p *Plan) copy(moves ...Move) {
	if len(moves) > 0 {
		p.Steps = append(p.Steps, Step{false, moves})
	}
}

// reverse turns the plan into the one that undoes it.
func (p *Plan) reverse() {
	slices.Reverse(p.Steps)
	for _, step := range p.Steps {
		for i, m := range step.Moves {
			step.Moves[i] = Move{m.Src, m.Dst}
		}
	}
}
