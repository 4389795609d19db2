package optable

import (
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Lift is [ops.Lift]. Only the benchmark fills fewer rows than the matrix has; tests leave B out or make it Rows.
var Lift = register(Operation{
	Op: "lift", Name: "Lift", Func: ops.Lift[uint32],
	Call: func(s *driver.Stream, a *Args) error { return ops.Lift(s, a.Dst.Matrix, a.A) },
	Src:  InPlace, DstName: "m",
	A: required("the height"), B: required("the rows to fill"),
	From:      func(c *Case, i, j int) (row, col int) { return i % c.A, j },
	randomize: func(r Rand, c *Case) { c.A = r.UpTo(c.Rows) },
	Examples:  []Case{{Rows: 32, Cols: 32, A: 4, B: 32}},
	EdgeCases: func(rows, cols int) []Case {
		return []Case{{Rows: rows, Cols: cols, A: rows/2 - 1}, {Rows: rows, Cols: cols, A: 1}}
	},

	check: func(c *Case) error {
		if c.A > c.B || c.B > c.Rows {
			return fmt.Errorf("the height (a) is %d and the rows to fill (b) are %d of %d; want a <= b <= rows", c.A, c.B, c.Rows)
		}
		return nil
	},
	plan: func(p *planner) {
		p.dst = p.dst.part(p.B, p.Cols)
		p.floor = p.dst.part(p.A, p.Cols).Touched() + p.dst.below(p.A).Touched()
		p.mapRows(verify.Axis{Src: 1, Period: p.A})
	},
	scale: func(c *Case, s scaling) {
		c.B = min(resize(c.B, s.down), c.Rows)
		c.A = min(c.A, floorPowerOfTwo(intmath.CeilDiv(c.B, 2)))
	},
	sweep: func(r Rand, c *Case) {
		if c.A, c.B = r.between(1, intmath.CeilDiv(c.Rows, 2)), c.Rows; r.Bool() {
			c.A = floorPowerOfTwo(c.A)
		}
	},
	movesNothing: func(c *Case) bool { return c.A == c.B },
})
