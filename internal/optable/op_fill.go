package optable

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Fill is [ops.Fill]. Rows and Cols are those of dst, and the value counts as a 1x1 src.
var Fill = register(Operation{
	Op: "fill", Name: "Fill", Func: ops.Fill[uint32],
	Call:      func(s *driver.Stream, a *Args) error { return ops.Fill(s, a.Dst.Matrix, a.Value) },
	Src:       None,
	shapes:    func(c *Case) (dst, src Shape) { return c.matrix(c.Rows, c.Cols), c.matrix(1, 1) },
	From:      func(*Case, int, int) (row, col int) { return 0, 0 },
	Examples:  []Case{{Rows: 32, Cols: 32}},
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: rows, Cols: cols}} },

	plan:  func(p *planner) { p.mapMatrix(verify.Axis{}, verify.Axis{}) },
	sweep: sweepAnyShape,
})
