package algo

import (
	"github.com/purecuda/purecuda/algo/internal/convert"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// Convert writes each element of src to dst as a D. They have one shape, and may be the same memory if the two
// types have one size. Every device gives the same bits:
//
//   - An integer wraps to another, as in Go.
//   - A float loses its fraction and saturates to an integer. NaN gives 0.
//   - Any number is rounded once to the nearest float, or of two the even one. One that is too large gives an infinity.
//     Zeros keep their signs. NaN gives the NaN that has all bits but the sign, unless D is S, which copies the bits.
func Convert[D, S Number](s *driver.Stream, dst views.View[D], src views.View[S]) error {
	return result(s, "algo.Convert", convertMatrix(stream(s), matrixOf(dst), matrixOf(src), convert.KindOf[D](), convert.KindOf[S]()))
}

func convertMatrix(s *core.Stream, dst, src core.Matrix, to, from convert.Kind) error {
	s, err := core.Begin(s, writes("dst", &dst), reads("src", &src))
	if err != nil {
		return err
	}
	defer s.End()
	if dst.Rows != src.Rows || dst.Cols != src.Cols {
		return badShape("dst is %s, but src is %s", shapeOf(&dst), shapeOf(&src))
	}
	if err := checkSameOrDisjoint("dst", &dst, "src", &src); err != nil || dst.Empty() {
		return err
	}
	return overwrittenFrom(s, &dst, &src, convert.Run(s, &dst, &src, to, from))
}
