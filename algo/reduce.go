package algo

import (
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/internal/reduce"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// Reduce sets dst[j] to the elements of column j of src, combined by op. dst has one element for each column.
// A column without rows gives op's identity, and is refused if there is none.
//
// The grouping is fixed for a shape, a device and the alignment of src, so a result of floats has the same bits on every run.
func Reduce[T any](s *driver.Stream, dst devmem.Mem[T], src views.View[T], op Op[T]) error {
	return result(s, "algo.Reduce", reduceAlong(stream(s), columnOf(dst), matrixOf(src), op, false, reduce.Columns))
}

// ReduceRows is [Reduce] for each row: it sets dst[i] to the elements of row i, combined from the first column to the last.
func ReduceRows[T any](s *driver.Stream, dst devmem.Mem[T], src views.View[T], op Op[T]) error {
	return result(s, "algo.ReduceRows", reduceAlong(stream(s), columnOf(dst), matrixOf(src), op, true, reduce.Rows))
}

// reduceAlong checks a call, and then has enqueue do it. A program thus has the kernels of only the direction that it uses.
func reduceAlong[T any](s *core.Stream, dst, src core.Matrix, publicOp Op[T], rows bool, enqueue func(s *core.Stream, dst, src core.Matrix, op operator.Op[T]) error) error {
	s, err := core.Begin(s, writes("dst", &dst), reads("src", &src))
	if err != nil {
		return err
	}
	defer s.End()
	op, err := openOp(publicOp)
	if err != nil {
		return err
	}
	line, results, length := "column", src.Cols, src.Rows
	if rows {
		line, results, length = "row", src.Rows, src.Cols
	}
	switch {
	case dst.Rows != results:
		return badShape("dst has %d elements, want %d: one for each %s of the %s src", dst.Rows, results, line, shapeOf(&src))
	case length == 0 && results > 0 && !op.HasIdentity():
		return badShape("each %s of the %s src is empty, and operator %s has no identity", line, shapeOf(&src), op.Name)
	}
	if err := checkDisjoint("dst", &dst, "src", &src); err != nil || dst.Empty() {
		return err
	}
	return core.Overwritten(s, &dst, enqueue(s, dst, src, op))
}
