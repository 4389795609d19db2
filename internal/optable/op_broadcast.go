package optable

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Broadcast is [ops.Broadcast].
var Broadcast = register(Operation{
	Op: "broadcast", Name: "Broadcast", Func: ops.Broadcast[uint32],
	Call: func(s *driver.Stream, a *Args) error { return ops.Broadcast(s, a.Dst.Matrix, a.Src.Matrix) },
	A:    required("the rows of dst"), B: required("the columns of dst"),
	shapes: func(c *Case) (dst, src Shape) { return c.withDst(c.A, c.B) },
	From:   func(c *Case, i, j int) (row, col int) { return i % c.Rows, j % c.Cols },
	randomize: func(r Rand, c *Case) {
		c.A, c.B = c.Rows, c.Cols
		c.Rows, c.Cols = r.UpTo(c.A+2), r.UpTo(c.B+2)
	},
	Examples:  []Case{{Rows: 16, Cols: 32, A: 32, B: 32, Src: Placement{Gap: 16}}, {Rows: 8, Cols: 1, A: 8, B: 8}},
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: rows/2 + 1, Cols: 2, A: rows, B: cols}} },

	plan: func(p *planner) {
		p.floor = p.dst.Touched() + p.src.part(p.A, p.B).Touched()
		p.mapMatrix(verify.Axis{Src: 1, Period: p.Rows}, verify.Axis{Src: p.src.Stride, Period: p.Cols})
	},
	scale: func(c *Case, s scaling) { // dst has the bytes, so it is what grows or shrinks
		down, across := sideFactors(c.A, c.B, s.factor)
		c.A, c.B = resize(c.A, down), resize(c.B, across)
		c.Rows, c.Cols = min(s.old.Rows, c.A), min(s.old.Cols, c.B)
	},
	sweep: func(r Rand, c *Case) {
		c.A, c.B = c.Rows, c.Cols
		c.Rows, c.Cols = r.between(1, c.A), r.between(1, c.B)
	},
})
