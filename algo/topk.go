package algo

import (
	"github.com/purecuda/purecuda/algo/internal/topk"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// TopK writes the k largest elements of each column of src to that column of values, and their rows to index.
// k is the height of values and of index, and at most that of src.
//
// The largest comes first, and of equal elements the one in the lower row. As in [cmp.Compare], a NaN is less than
// any other float and equal to any NaN, and -0 equals +0. The values keep their bits.
func TopK[I uint32 | int64, T Number](s *driver.Stream, values views.View[T], index views.View[I], src views.View[T]) error {
	return result(s, "algo.TopK", topK[I, T](stream(s), matrixOf(values), matrixOf(index), matrixOf(src)))
}

func topK[I uint32 | int64, T Number](s *core.Stream, values, index, src core.Matrix) error {
	s, err := core.Begin(s, writes("values", &values), writes("index", &index), reads("src", &src))
	if err != nil {
		return err
	}
	defer s.End()
	if err := checkTopK(&values, &index, &src); err != nil {
		return err
	}
	if err := checkIndexType[I](src.Rows); err != nil || values.Empty() {
		return err
	}
	return core.Overwritten(s, &values, core.Overwritten(s, &index, topk.Run[T](s, &values, &index, &src)))
}

func checkTopK(values, index, src *core.Matrix) error {
	switch {
	case values.Cols != src.Cols:
		return badShape("values is %s, but needs a column for each of the %s src", shapeOf(values), shapeOf(src))
	case index.Rows != values.Rows || index.Cols != values.Cols:
		return badShape("index is %s, but values is %s", shapeOf(index), shapeOf(values))
	case values.Rows > src.Rows:
		return badShape("k is %d, the height of values, but src has only %d rows", values.Rows, src.Rows)
	}
	if err := checkDisjoint("values", values, "src", src); err != nil {
		return err
	}
	if err := checkDisjoint("index", index, "src", src); err != nil {
		return err
	}
	return checkDisjoint("values", values, "index", index)
}
