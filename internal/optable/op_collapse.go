package optable

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Collapse is [ops.Collapse].
var Collapse = register(Operation{
	Op: "collapse", Name: "Collapse", Func: ops.Collapse[uint32],
	Call:      func(s *driver.Stream, a *Args) error { return ops.Collapse(s, a.Dst.Matrix, a.Src.Matrix, a.A) },
	A:         required("the step"),
	shapes:    func(c *Case) (dst, src Shape) { return c.withDst(intmath.CeilDiv(c.Rows, c.A), c.Cols) },
	From:      func(c *Case, i, j int) (row, col int) { return i * c.A, j },
	randomize: func(r Rand, c *Case) { c.A = r.UpTo(r.UpTo(c.Rows) + 2) },
	Examples:  []Case{{Rows: 32, Cols: 32, A: 2, Dst: Placement{Gap: 16}}},
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: 2 * rows, Cols: cols, A: 2}} },

	plan: func(p *planner) {
		p.sparseFloor(p.A)
		p.mapRows(verify.Axis{Src: p.A})
	},
	sweep: func(r Rand, c *Case) { c.A = r.between(2, 32) },
})
