package optable

import (
	"cmp"
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Copy is [ops.Copy].
var Copy = register(Operation{
	Op: "copy", Name: "Copy", Func: ops.Copy[uint32],
	Call:     func(s *driver.Stream, a *Args) error { return ops.Copy(s, a.Dst.Matrix, a.Src.Matrix) },
	From:     fromSame,
	Examples: []Case{{Rows: 32, Cols: 32}},

	plan:  func(p *planner) { p.mapRows(verify.Axis{Src: 1}) },
	sweep: sweepAnyShape,
})

// Pad is [ops.Pad].
var Pad = register(Operation{
	Op: "pad", Name: "Pad", Func: ops.Pad[uint32],
	Call: func(s *driver.Stream, a *Args) error { return ops.Pad(s, a.Dst.Matrix, a.Src.Matrix) },
	A:    required("the rows of dst"), B: optional("the columns of dst"),
	shapes: func(c *Case) (dst, src Shape) { return c.withDst(c.A, cmp.Or(c.B, c.Cols)) },
	From:   fromSame,
	randomize: func(r Rand, c *Case) {
		c.A, c.B = c.Rows, c.Cols
		c.Rows, c.Cols = r.IntN(c.A+1), c.B-r.IntN(2)*r.IntN(c.B+1)
	},
	Examples:  []Case{{Rows: 16, Cols: 32, A: 32, Src: Placement{Gap: 16}}, {Rows: 3, Cols: 3, A: 8, B: 8}},
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: rows - 2, Cols: cols - 1, A: rows, B: cols}} },

	Note: "without `b`, dst has the columns of the source",
	check: func(c *Case) error {
		if cols := cmp.Or(c.B, c.Cols); c.A < c.Rows || cols < c.Cols {
			return fmt.Errorf("a and b make dst %dx%d, which does not hold the %dx%d source", c.A, cols, c.Rows, c.Cols)
		}
		return nil
	},
	plan: func(p *planner) {
		p.mapMatrix(verify.Axis{Src: 1, Block: p.dst.Rows, Kept: p.Rows}, verify.Axis{Src: p.src.Stride, Block: p.dst.Cols, Kept: p.Cols})
	},
	scale: func(c *Case, s scaling) {
		if c.A = max(resize(c.A, s.down), c.Rows); c.B > 0 {
			c.B = max(resize(c.B, s.across), c.Cols)
		}
	},
	sweep: func(r Rand, c *Case) {
		c.A, c.B = c.Rows, c.Cols
		if c.Rows = r.between(intmath.CeilDiv(c.A, 8), c.A); r.IntN(4) == 0 {
			c.Cols = r.between(intmath.CeilDiv(c.B, 2), c.B)
		}
	},
})

func fromSame(_ *Case, i, j int) (row, col int) { return i, j }
