package algo

import (
	"github.com/purecuda/purecuda/algo/internal/reduce"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// ArgMax sets index[j] to the row of the largest element in column j of src, and of equal ones to the first.
// index has one element for each column. Columns without rows are refused.
//
// Floats order as [cmp.Compare] has them: NaN is less than any number, and -0 equals +0.
func ArgMax[I uint32 | int64, T Number](s *driver.Stream, index devmem.Mem[I], src views.View[T]) error {
	return result(s, "algo.ArgMax", argMax[I, T](stream(s), columnOf(index), matrixOf(src), false))
}

// ArgMin is [ArgMax] for the smallest element, which is the first NaN if there is one.
func ArgMin[I uint32 | int64, T Number](s *driver.Stream, index devmem.Mem[I], src views.View[T]) error {
	return result(s, "algo.ArgMin", argMax[I, T](stream(s), columnOf(index), matrixOf(src), true))
}

func argMax[I uint32 | int64, T Number](s *core.Stream, index, src core.Matrix, smallest bool) error {
	s, err := core.Begin(s, writes("index", &index), reads("src", &src))
	if err != nil {
		return err
	}
	defer s.End()
	switch {
	case index.Rows != src.Cols:
		return badShape("index has %d elements, want %d: one for each column of the %s src", index.Rows, src.Cols, shapeOf(&src))
	case src.Cols == 0:
		return nil
	case src.Rows == 0:
		return badShape("each column of the %s src is empty, and so has no row to name", shapeOf(&src))
	}
	if err := checkIndexType[I](src.Rows); err != nil {
		return err
	}
	if err := checkDisjoint("index", &index, "src", &src); err != nil {
		return err
	}
	return core.Overwritten(s, &index, reduce.ArgMax[T](s, &index, &src, smallest))
}
