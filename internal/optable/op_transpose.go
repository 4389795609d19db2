package optable

import (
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
