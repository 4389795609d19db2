package algo

import (
	"math"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

// matrixOf opens a view. For nil, the result carries an error and has no shape, so core.Begin comes before other checks.
func matrixOf[T any](v views.View[T]) core.Matrix {
	m := core.Open(views.MatrixOf(v))
	m.Elem = elem.Size[T]() // the zero Matrix does not know it
	return m
}

// columnOf is matrixOf for memory, which is one column.
func columnOf[T any](mem devmem.Mem[T]) core.Matrix { return unwrap.Mem(mem).Column(elem.Size[T]()) }

func writes(name string, m *core.Matrix) core.Use {
	return core.Use{Name: name, Mem: m.Mem, Access: core.Write}
}

func reads(name string, m *core.Matrix) core.Use {
	return core.Use{Name: name, Mem: m.Mem, Access: core.Read}
}

func shapeOf(m *core.Matrix) string { return core.Shape(m.Rows, m.Cols) }

// checkDisjoint refuses two arguments that share a byte.
func checkDisjoint(aName string, a *core.Matrix, bName string, b *core.Matrix) error {
	if !a.Overlaps(b) {
		return nil
	}
	return errs.New(ErrOverlap, "the %s %s overlaps the %s %s, which starts %+d bytes from it",
		shapeOf(a), aName, shapeOf(b), bName, int64(b.Mem.Addr()-a.Mem.Addr()))
}

// checkSameOrDisjoint is checkDisjoint for a call that also works in place.
func checkSameOrDisjoint(aName string, a *core.Matrix, bName string, b *core.Matrix) error {
	if isSame(a, b) {
		return nil
	}
	return checkDisjoint(aName, a, bName, b)
}

// isSame reports whether two arguments of one call are the same elements in the same shape.
func isSame(a, b *core.Matrix) bool {
	return a.Mem.Addr() == b.Mem.Addr() && a.Elem == b.Elem && a.Rows == b.Rows && a.Cols == b.Cols && (a.Cols <= 1 || a.Stride == b.Stride)
}

// checkIndexType refuses an I that cannot hold the index of each of that many rows.
func checkIndexType[I uint32 | int64](rows int) error {
	if elem.Size[I]() == 4 && rows-1 > math.MaxUint32 {
		return errs.New(errs.Range, "src has %d rows, but a uint32 index ends at %d: use int64", rows, math.MaxUint32)
	}
	return nil
}

// overwrittenFrom is core.Overwritten for work that may be in place, where what was wrong in src still is.
func overwrittenFrom(s *core.Stream, dst, src *core.Matrix, err error) error {
	if isSame(dst, src) {
		return err
	}
	return core.Overwritten(s, dst, err)
}
