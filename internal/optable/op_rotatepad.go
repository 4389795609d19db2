package optable

import (
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// RotatePad is [ops.RotatePad].
var RotatePad = register(Operation{
	Op: "rotatepad", Name: "RotatePad", Func: ops.RotatePad[uint32],
	Call: func(s *driver.Stream, a *Args) error { return ops.RotatePad(s, a.Dst.Matrix, a.Src.Matrix, a.A) },
	A:    required("the domain"), B: required("the padded size of a block"),
	shapes: func(c *Case) (dst, src Shape) { return c.withDst(product(c.Rows/c.A, c.B), c.Cols) },
	From: func(c *Case, i, j int) (row, col int) {
		domain, padded := c.A, c.B
		if i%padded >= domain {
			return c.Rows, j
		}
		return (i/padded*domain + i%padded + 1) % c.Rows, j
	},
	randomize: func(r Rand, c *Case) {
		c.B = r.UpTo(c.Rows)
		c.A = 1 + r.IntN(c.B)
		c.Rows = c.Rows / c.B * c.A
	},
	Examples: []Case{{Rows: 16, Cols: 32, A: 4, B: 8, Src: Placement{Gap: 16}}},
	EdgeCases: func(rows, cols int) []Case {
		return []Case{{Rows: 2 * (rows/2 - 1), Cols: cols, A: rows/2 - 1, B: rows / 2}}
	},

	check: func(c *Case) error {
		if c.Rows%c.A != 0 {
			return fmt.Errorf("the domain (a) is %d, which does not divide the %d rows", c.A, c.Rows)
		}
		if c.B < c.A {
			return fmt.Errorf("the padded size (b) is %d, less than the domain (a) of %d", c.B, c.A)
		}
		return nil
	},
	plan: func(p *planner) { p.mapRows(verify.Axis{Src: 1, Block: p.B, Kept: p.A, Shift: 1, Period: p.Rows}) },
	scale: func(c *Case, _ scaling) {
		if c.Rows < c.A {
			c.A, c.B = c.Rows, max(c.Rows, resize(c.B, float64(c.Rows)/float64(c.A)))
		}
		c.Rows -= c.Rows % c.A
	},
	sweep: func(r Rand, c *Case) {
		c.B = r.side(r.between(1, c.Rows))
		c.A = r.between(intmath.CeilDiv(c.B, 4), c.B)
		c.Rows = intmath.CeilDiv(c.Rows, c.B) * c.A
	},
})
