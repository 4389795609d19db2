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

// PadInPlace is [ops.Pad] with a corner of dst as its src. Rows and Cols are those of dst.
var PadInPlace = register(Operation{
	Op: "padinplace", Name: "Pad", Func: ops.Pad[uint32],
	Call: func(s *driver.Stream, a *Args) error {
		return ops.Pad(s, a.Dst.Matrix, a.Dst.Matrix.Range(0, a.A, 0, a.B))
	},
	Src: InPlace,
	A:   required("the rows of the corner"), B: required("the columns of the corner"),
	From: func(c *Case, i, j int) (row, col int) {
		if i >= c.A || j >= c.B {
			return c.Rows, j
		}
		return i, j
	},
	randomize: func(r Rand, c *Case) { c.A, c.B = 1+r.IntN(c.Rows), c.Cols-r.IntN(2)*r.IntN(c.Cols) },
	Examples:  []Case{{Rows: 32, Cols: 32, A: 16, B: 32}, {Rows: 8, Cols: 8, A: 3, B: 3}},

	Note: "`rows` and `cols` are those of dst",
	check: func(c *Case) error {
		if c.A > c.Rows || c.B > c.Cols || c.A == c.Rows && c.B == c.Cols {
			return fmt.Errorf("a and b make the corner %dx%d, want a part of the %dx%d matrix", c.A, c.B, c.Rows, c.Cols)
		}
		return nil
	},
	plan: func(p *planner) {
		beside := p.dst.part(p.Rows, p.Cols-p.B)
		beside.Start += p.B * p.dst.Stride * p.Elem
		p.floor = p.dst.part(p.Rows, p.B).below(p.A).Touched() + beside.Touched()
		p.mapMatrix(verify.Axis{Src: 1, Block: p.Rows, Kept: p.A}, verify.Axis{Src: p.dst.Stride, Block: p.Cols, Kept: p.B})
	},
	scale: func(c *Case, s scaling) {
		// Where the corner was the smaller, it stays so.
		if c.A = min(resize(c.A, s.down), c.Rows); s.old.A < s.old.Rows {
			c.Rows = max(c.Rows, c.A+1)
		}
		if c.B = min(resize(c.B, s.across), c.Cols); s.old.B < s.old.Cols {
			c.Cols = max(c.Cols, c.B+1)
		}
	},
})

func fromSame(_ *Case, i, j int) (row, col int) { return i, j }
