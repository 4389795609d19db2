package optable

import (
	"cmp"
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Transpose is [ops.Transpose].
var Transpose = register(Operation{
	Op: "transpose", Name: "Transpose", Func: ops.Transpose[uint32],
	Call:     func(s *driver.Stream, a *Args) error { return ops.Transpose(s, a.Dst.Matrix, a.Src.Matrix) },
	shapes:   transposedShapes,
	From:     fromTransposed,
	Examples: []Case{{Rows: 32, Cols: 32}},

	plan:  planTranspose,
	sweep: sweepAnyShape,
})

// TransposePad is [ops.TransposePad].
var TransposePad = register(Operation{
	Op: "transposepad", Name: "TransposePad", Func: ops.TransposePad[uint32],
	Call: func(s *driver.Stream, a *Args) error { return ops.TransposePad(s, a.Dst.Matrix, a.Src.Matrix) },
	A:    required("the rows of dst"), B: optional("the columns of dst"),
	shapes: func(c *Case) (dst, src Shape) { return c.withDst(c.A, cmp.Or(c.B, c.Rows)) },
	From:   fromTransposed,
	randomize: func(r Rand, c *Case) {
		c.A, c.B = c.Rows, c.Cols
		c.Rows, c.Cols = c.B-r.IntN(2)*r.IntN(c.B+1), c.A-r.IntN(r.UpTo(c.A)+1)
	},
	Examples:  []Case{{Rows: 32, Cols: 16, A: 32, Src: Placement{Gap: 16}}, {Rows: 3, Cols: 5, A: 8, B: 8}, {Rows: 60, Cols: 37, A: 64, B: 64}},
	EdgeCases: func(rows, cols int) []Case { return []Case{{Rows: cols - 1, Cols: rows - 2, A: rows, B: cols}} },

	Note: "without `b`, dst has a column for each row of the source",
	check: func(c *Case) error {
		if cols := cmp.Or(c.B, c.Rows); c.A < c.Cols || cols < c.Rows {
			return fmt.Errorf("a and b make dst %dx%d, which does not hold the transpose of the %dx%d source", c.A, cols, c.Rows, c.Cols)
		}
		return nil
	},
	plan: func(p *planner) {
		p.mapMatrix(verify.Axis{Src: p.src.Stride, Block: p.dst.Rows, Kept: p.Cols}, verify.Axis{Src: 1, Block: p.dst.Cols, Kept: p.Rows})
	},
	scale: func(c *Case, s scaling) {
		if c.A = max(resize(c.A, s.across), c.Cols); c.B > 0 {
			c.B = max(resize(c.B, s.down), c.Rows)
		}
	},
})

// TransposeInPlace is [ops.TransposeInPlace]. It takes several passes, so it is not in the sweep.
var TransposeInPlace = register(Operation{
	Op: "transposeinplace", Name: "TransposeInPlace", Func: ops.TransposeInPlace[uint32],
	Call: func(s *driver.Stream, a *Args) error {
		_, err := ops.TransposeInPlace(s, a.Src.Matrix)
		return err
	},
	Dst: DenseMatrix, Src: InPlace, DstName: "m",
	shapes:   transposedShapes,
	From:     fromTransposed,
	Examples: []Case{{Rows: 32, Cols: 32}, {Rows: 4, Cols: 16}},

	Note: "takes no gap",
	plan: planTranspose,
})

func transposedShapes(c *Case) (dst, src Shape) { return c.withDst(c.Cols, c.Rows) }

func fromTransposed(_ *Case, i, j int) (row, col int) { return j, i }

func planTranspose(p *planner) { p.mapMatrix(verify.Axis{Src: p.src.Stride}, verify.Axis{Src: 1}) }
