package ops

import (
	"slices"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/overlap"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Permute reorders axes as NumPy's transpose does: axis k of dst is axis axes[k] of src.
// axes names each axis once, counting from 0. The two arrays may differ in their order.
func Permute[T any](s *driver.Stream, dst, src views.Array[T], axes ...int) error {
	var j permuteJob
	openArray(&j.dst, &dst)
	openArray(&j.src, &src)
	return result(s, "ops.Permute", permute((*core.Stream)(s), &j, axes))
}

func openArray[T any](a *core.Array, array *views.Array[T]) {
	if *a = *core.Peek(array); a.Rank == 0 {
		a.Rank = array.Rank() // the zero Array has one axis
	}
}

type permuteJob struct {
	dst, src core.Array
	axes     [core.MaxRank]int
}

func permute(s *core.Stream, j *permuteJob, axes []int) error {
	s, err := begin(s, &j.dst.Mem, &j.src.Mem)
	if err != nil {
		return err
	}
	defer s.End()
	if err := checkAxes(axes, &j.src); err != nil {
		return err
	}
	copy(j.axes[:], axes)
	var want [core.MaxRank]int
	for k, from := range axes {
		want[k] = j.src.Dims[from]
	}
	if !slices.Equal(dimsOf(&j.dst), want[:len(axes)]) {
		return badShape("dst is %s, want %s for axes %v of a %s src",
			core.Shape(dimsOf(&j.dst)...), core.Shape(want[:len(axes)]...), slices.Clone(axes), core.Shape(dimsOf(&j.src)...))
	}
	return j.run(s)
}

// run enqueues a job whose shapes agree, unless its arrays overlap.
func (j *permuteJob) run(s *core.Stream) error {
	if j.dst.Mem.Meets(&j.src.Mem) && j.overlaps() {
		return errOverlap(core.Shape(dimsOf(&j.dst)...), core.Shape(dimsOf(&j.src)...), j.dst.Mem, j.src.Mem)
	}
	return j.enqueue(s)
}

func (j *permuteJob) enqueue(s *core.Stream) error {
	switch {
	case j.dst.Mem.Size() == 0:
		return nil
	case s.Device().RunsGo():
		return core.RunGo(s, j.runOnCPU, writes(j.dst.Mem), reads(j.src.Mem))
	}
	return gpu.Permute(s, &j.dst, &j.src, j.axes[:j.dst.Rank])
}

func dimsOf(a *core.Array) []int { return a.Dims[:a.Rank] }

// checkAxes clones axes for its messages, so that the caller's slice can stay on the stack.
func checkAxes(axes []int, src *core.Array) error {
	if len(axes) != src.Rank {
		return badShape("axes are %v, but the %s src has %d", slices.Clone(axes), core.Shape(dimsOf(src)...), src.Rank)
	}
	for k, from := range axes {
		if from < 0 || from >= src.Rank {
			return badShape("axes %v name axis %d, but src has axes 0 to %d", slices.Clone(axes), from, src.Rank-1)
		}
		if slices.Contains(axes[:k], from) {
			return badShape("axes %v name axis %d twice", slices.Clone(axes), from)
		}
	}
	return nil
}

// overlaps reports whether the two arrays share a byte.
func (j *permuteJob) overlaps() bool {
	var dst, src [core.MaxRank]overlap.Level
	size, rank := j.src.Elem, j.src.Rank
	for k := range rank {
		dst[k] = overlap.Level{Count: j.dst.Dims[k], Stride: j.dst.Strides[k] * size}
		src[k] = overlap.Level{Count: j.src.Dims[k], Stride: j.src.Strides[k] * size}
	}
	return overlap.New(j.dst.Mem.Addr(), size, dst[:rank]...).Intersects(overlap.New(j.src.Mem.Addr(), size, src[:rank]...))
}

func (j permuteJob) runOnCPU(mem [][]byte) {
	array := func(a *core.Array, data []byte) cpu.Array {
		return cpu.Array{Data: data, Elem: a.Elem, Dims: dimsOf(a), Strides: a.Strides[:a.Rank]}
	}
	cpu.Permute(array(&j.dst, mem[0]), array(&j.src, mem[1]), j.axes[:j.dst.Rank])
}
