package algo

import (
	"github.com/purecuda/purecuda/algo/internal/scan"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// Scan sets each element of dst to the combination of the elements of its column in src, up to and including its own row.
// With [Sum] those are the prefix sums. dst has the shape of src, and may be src.
//
// The operator gets adjacent parts of one column, in order. How they are grouped depends on the device and the shape,
// so floats may round otherwise than in a loop, but the same way on every run.
func Scan[T any](s *driver.Stream, dst, src views.View[T], op Op[T]) error {
	return result(s, "algo.Scan", scanColumns(stream(s), matrixOf(dst), matrixOf(src), op, false))
}

// ScanExclusive is [Scan] without each element's own row. So a column starts with the identity, which op must have.
func ScanExclusive[T any](s *driver.Stream, dst, src views.View[T], op Op[T]) error {
	return result(s, "algo.ScanExclusive", scanColumns(stream(s), matrixOf(dst), matrixOf(src), op, true))
}

func scanColumns[T any](s *core.Stream, dst, src core.Matrix, publicOp Op[T], exclusive bool) error {
	s, err := core.Begin(s, writes("dst", &dst), reads("src", &src))
	if err != nil {
		return err
	}
	defer s.End()
	op, err := openOp(publicOp)
	switch {
	case err != nil:
		return err
	case exclusive && !op.HasIdentity():
		return errs.New(errs.Argument, "operator %s has no identity for the first row: give it identity=, or use Scan", op.Name)
	case dst.Rows != src.Rows || dst.Cols != src.Cols:
		return badShape("dst is %s, but src is %s", shapeOf(&dst), shapeOf(&src))
	}
	if err := checkSameOrDisjoint("dst", &dst, "src", &src); err != nil || src.Empty() {
		return err
	}
	return overwrittenFrom(s, &dst, &src, scan.Enqueue(s, &dst, &src, &op, exclusive))
}
