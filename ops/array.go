package ops

import (
	"slices"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// CopyArray sets each element of dst to the element of src with the same indices. The two have the same dimensions,
// and any strides and orders. With [views.Array.Range] it copies to and from a part of an array, such as a KV cache.
func CopyArray[T any](s *driver.Stream, dst, src views.Array[T]) error {
	j := permuteJob{axes: sameAxes}
	openArray(&j.dst, &dst)
	openArray(&j.src, &src)
	return result(s, "ops.CopyArray", copyArray((*core.Stream)(s), &j))
}

// FillArray sets every element of dst to value.
func FillArray[T any](s *driver.Stream, dst views.Array[T], value T) error {
	var a core.Array
	openArray(&a, &dst)
	return result(s, "ops.FillArray", fillArray((*core.Stream)(s), &a, elem.BytesOf(&value)[:a.Elem]))
}

// sameAxes is the permutation that changes nothing.
var sameAxes = [core.MaxRank]int{0, 1, 2, 3, 4, 5, 6, 7}

func copyArray(s *core.Stream, j *permuteJob) error {
	s, err := begin(s, &j.dst.Mem, &j.src.Mem)
	if err != nil {
		return err
	}
	defer s.End()
	if !slices.Equal(dimsOf(&j.dst), dimsOf(&j.src)) {
		return badShape("dst is %s, but src is %s", core.Shape(dimsOf(&j.dst)...), core.Shape(dimsOf(&j.src)...))
	}
	if err := j.run(s); err != nil || !core.HasErrors(&j.dst.Mem) {
		return err
	}
	var merged core.Array
	mergeAxes(&merged, &j.dst)
	first := firstMatrix(&merged)
	return core.Overwritten(s, &first, nil)
}

func fillArray(s *core.Stream, dst *core.Array, value []byte) error {
	s, err := core.Begin(s, writes(dst.Mem))
	if err != nil {
		return err
	}
	defer s.End()
	if dst.Mem.Size() == 0 {
		return nil
	}
	var merged core.Array
	mergeAxes(&merged, dst)
	return fillAxes(s, &merged, value)
}

// mergeAxes makes m the elements of a, as a column-major array of at least two axes, and otherwise as few as can be.
func mergeAxes(m, a *core.Array) {
	m.Mem, m.Elem, m.Rank, m.ColMajor = a.Mem, a.Elem, 1, true
	m.Dims[0], m.Dims[1], m.Strides[0] = 1, 1, 1
	for k := range a.Rank {
		switch dim, stride, last := a.Dims[a.Axis(k)], a.Strides[a.Axis(k)], m.Rank-1; {
		case dim == 1:
		case stride == m.Dims[last]*m.Strides[last]:
			m.Dims[last] *= dim
		default:
			m.Dims[m.Rank], m.Strides[m.Rank] = dim, stride
			m.Rank++
		}
	}
	if m.Rank == 1 {
		m.Rank, m.Strides[1] = 2, m.Dims[0]
	}
}

// firstMatrix returns the first two axes of an array from mergeAxes, which mostly has no others.
func firstMatrix(a *core.Array) core.Matrix {
	m := core.Matrix{Mem: a.Mem, Elem: a.Elem, Rows: a.Dims[0], Cols: a.Dims[1], Stride: a.Strides[1]}
	if a.Rank > 2 {
		m = m.Sub(0, 0, m.Rows, m.Cols)
	}
	return m
}

// largeFill is the bytes in a matrix from which a call for each costs less than reading a column of it again and again.
var largeFill = 8 << 20

// fillAxes fills an array from mergeAxes. It fills the first matrix, and copies a column of that to the others.
func fillAxes(s *core.Stream, a *core.Array, value []byte) error {
	if a.Rank == 2 {
		m := firstMatrix(a)
		return runFill(s, &m, value)
	}
	last := a.Rank - 1
	step := a.Strides[last] * a.Elem
	part, size := *a, a.Mem.Size()-(a.Dims[last]-1)*step // part is a at one index of its last axis
	part.Rank--
	calls := 1
	if a.Dims[0]*a.Dims[1]*a.Elem >= largeFill {
		calls = a.Dims[last]
	}
	for i := range calls {
		part.Mem = a.Mem.Sub(i*step, size)
		if err := fillAxes(s, &part, value); err != nil {
			return err
		}
	}
	if calls > 1 {
		return nil
	}
	j := permuteJob{dst: *a, axes: sameAxes}
	j.dst.Mem, j.dst.Dims[last] = a.Mem.Sub(step, a.Mem.Size()-step), a.Dims[last]-1
	j.src = j.dst
	j.src.Mem, j.src.Strides = a.Mem.Sub(0, a.Dims[0]*a.Elem), [core.MaxRank]int{1}
	return j.enqueue(s)
}
