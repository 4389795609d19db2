package optable

import (
	"fmt"
	"math"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Select is [ops.SelectRows].
var Select = registerSelection(Operation{
	Op: "select", Name: "SelectRows", Func: ops.SelectRows[uint32],
	Call:      func(s *driver.Stream, a *Args) error { return ops.SelectRows(s, a.Dst.Matrix, a.Src.Matrix, a.Indices) },
	shapes:    func(c *Case) (dst, src Shape) { return c.withDst(c.A, c.Cols) },
	From:      func(c *Case, k, j int) (row, col int) { return int(c.Indices[k]), j },
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: rows, Cols: cols, A: rows}} },

	plan: func(p *planner) {
		p.sparseFloor(1)
		p.mapRows(verify.Axis{Src: 1, Indexed: 1})
	},
})

// Gather is [ops.SelectRowsTransposed].
var Gather = registerSelection(Operation{
	Op: "gather", Name: "SelectRowsTransposed", Func: ops.SelectRowsTransposed[uint32],
	Call: func(s *driver.Stream, a *Args) error {
		return ops.SelectRowsTransposed(s, a.Dst.Matrix, a.Src.Matrix, a.Indices)
	},
	shapes:    func(c *Case) (dst, src Shape) { return c.withDst(c.Cols, c.A) },
	From:      func(c *Case, j, k int) (row, col int) { return int(c.Indices[k]), j },
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: cols, Cols: rows, A: cols}} },

	plan: func(p *planner) {
		p.sparseFloor(1)
		p.mapMatrix(verify.Axis{Src: p.src.Stride}, verify.Axis{Src: 1, Indexed: 1})
	},
})

// SelectCols is [ops.SelectCols].
var SelectCols = register(Operation{
	Op: "selectcols", Name: "SelectCols", Func: ops.SelectCols[uint32],
	Call: func(s *driver.Stream, a *Args) error { return ops.SelectCols(s, a.Dst.Matrix, a.Src.Matrix, a.Indices) },
	A:    required("the number of column indices"), Indexed: true,
	shapes: func(c *Case) (dst, src Shape) { return c.withDst(c.Rows, c.A) },
	From:   func(c *Case, i, k int) (row, col int) { return i, int(c.Indices[k]) },
	randomize: func(r Rand, c *Case) {
		c.A, c.Cols = c.Cols, r.UpTo(c.Cols)
		r.drawIndices(c)
	},
	Examples:  selectionExamples,
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: rows, Cols: cols, A: cols}} },

	Note:  selectionNote,
	check: checkChoices,
	plan: func(p *planner) {
		p.floor = p.dst.Touched() + min(p.src.Touched(), product(p.A, p.src.columnBursts()))
		p.mapMatrix(verify.Axis{Src: 1}, verify.Axis{Src: p.src.Stride, Indexed: 1})
	},
	scale: func(c *Case, s scaling) { c.Cols, c.A = min(c.Cols, math.MaxUint32), resize(c.A, s.across) },
})

// Choices returns how many rows or columns the indices of a selection pick from.
func (c Case) Choices() int {
	if c.Op == "selectcols" {
		return c.Cols
	}
	return c.Rows
}

// IsDenseSelection reports whether the case picks so many rows that their bursts add up to more than the source.
// The floor counts a shared burst once, but picks in a random order cannot share it without a cache or a second pass.
func (c Case) IsDenseSelection() bool {
	aligned := c.Elem & -c.Elem
	return (c.Op == Select || c.Op == Gather) && c.A > 1 && product(c.A, burst+c.Elem-aligned) > c.Rows*c.Elem
}

// registerSelection adds what both selections of rows share.
func registerSelection(op Operation) Op {
	op.A, op.Indexed = required("the number of row indices"), true
	op.randomize = func(r Rand, c *Case) {
		c.A, c.Rows = c.Rows, r.UpTo(c.Rows)
		r.drawIndices(c)
	}
	op.Examples = selectionExamples

	op.Note, op.check = selectionNote, checkChoices
	op.scale = func(c *Case, s scaling) { c.Rows, c.A = min(c.Rows, math.MaxUint32), resize(c.A, s.down) }
	op.sweep = func(r Rand, c *Case) {
		c.A = r.between(intmath.CeilDiv(c.Rows*c.Elem, 2*burst), c.Rows) // from one in every other burst, to all
	}
	return register(op)
}

const selectionNote = "the indices are random, and on the device"

var selectionExamples = []Case{{Rows: 32, Cols: 32, A: 32}, {Rows: 8, Cols: 8, A: 8, Memory: Pageable}}

// drawIndices gives a selection its indices, half of the time on the host.
func (r Rand) drawIndices(c *Case) {
	if c.Indices = r.Indices(c.A, c.Choices()); r.Bool() {
		c.Memory = Pageable
	}
}

func checkChoices(c *Case) error {
	if c.Choices() > math.MaxUint32 {
		return fmt.Errorf("there are %d to pick from, but an index has 32 bits", c.Choices())
	}
	return nil
}
