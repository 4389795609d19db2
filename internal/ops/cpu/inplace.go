package cpu

import "github.com/purecuda/purecuda/internal/ops/inplace"

// TransposeSquare transposes a square m in place.
func TransposeSquare(m Matrix) {
	if m.empty() {
		return
	}
	side := tileSide(m.Elem)
	forEachPanel(m, side, side, func(p panel) {
		if p.row > p.col {
			return
		}
		upper, lower := p.of(m), m.sub(p.col, p.row, p.cols, p.rows)
		saved, buffer := clone(upper)
		defer buffer.free()
		if p.row < p.col {
			Transpose(upper, lower)
		}
		Transpose(lower, saved)
	})
}

// clone copies m into a tile, which the caller frees.
func clone(m Matrix) (Matrix, *tile) {
	buffer := newTile(1, m.size())
	saved := Matrix{buffer.data, m.Elem, m.Rows, m.Cols, m.Rows}
	Copy(saved, m)
	return saved, buffer
}

// RunPlan takes the steps of a plan to transpose the matrix in place.
func RunPlan(plan inplace.Plan, matrix, scratch []byte) {
	open := func(r inplace.Rect) Matrix {
		memory := matrix
		if r.Scratch {
			memory = scratch
		}
		return Matrix{memory[r.Offset*plan.Elem:], plan.Elem, r.Rows, r.Cols, r.Stride}
	}
	for _, step := range plan.Steps {
		apply := Copy
		if step.Transposes {
			apply = Transpose
		}
		parallel(len(step.Moves), len(step.Moves)*open(step.Moves[0].Src).size(), func(start, end int) {
			for _, m := range step.Moves[start:end] {
				apply(open(m.Dst), open(m.Src))
			}
		})
	}
}
