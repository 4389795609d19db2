package ops

import (
	"cmp"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/internal/ops/inplace"
	"github.com/purecuda/purecuda/views"
)

// TransposeInPlace transposes a dense m in its own memory, and returns the result as a dense matrix there.
//
// It is for matrices too large to have twice. A square takes one pass, as [Transpose] does. Any other shape takes
// up to three, and scratch memory of at most 5% of the matrix or 64 MiB, whichever is more. If that is not to be
// had, m is left as it was.
func TransposeInPlace[T any](s *driver.Stream, m views.Matrix[T]) (views.Matrix[T], error) {
	c := matrixOf(m)
	err := result(s, "ops.TransposeInPlace", transposeInPlace((*core.Stream)(s), c))
	if err != nil {
		return core.Seal[views.Matrix[T]](core.Matrix{Mem: core.Failed(err)}), err
	}
	c.Rows, c.Cols, c.Stride = c.Cols, c.Rows, c.Cols
	return core.Seal[views.Matrix[T]](c), nil
}

// scratchLimit is a variable so that tests can give small matrices the plans of large ones.
var scratchLimit = inplace.ScratchLimit

func transposeInPlace(s *core.Stream, m core.Matrix) error {
	use := core.Use{Name: "m", Mem: m.Mem, Access: core.Write}
	s, err := core.Begin(s, use)
	if err != nil {
		return err
	}
	defer s.End()
	switch {
	case !m.Dense():
		return badShape("m is %s with stride %d, so it is not dense", shapeOf(m), m.Stride)
	case m.Empty() || m.Rows == 1 || m.Cols == 1:
		return nil
	case m.Rows == m.Cols && m.Elem <= gpu.MaxSquareElement:
		return run(s, squareJob{m}, use)
	}
	plan := inplace.New(m.Rows, m.Cols, m.Elem, scratchLimit(m.Mem.Size()))
	scratch, err := core.Allocate(s, core.Request{Size: plan.Scratch})
	if err != nil {
		return errs.In("scratch memory", err)
	}
	j := planJob{plan, m.Mem, scratch.Window()}
	return cmp.Or(run(s, j, use, writes(j.scratch)), scratch.Free())
}

// A planJob transposes in place in many steps.
type planJob struct {
	inplace.Plan
	matrix, scratch core.Window
}

func (j planJob) runOnCPU(mem [][]byte) { cpu.RunPlan(j.Plan, mem[0], mem[1]) }

func (j planJob) launch(s *core.Stream) error {
	return gpu.TransposeInPlace(s, j.Plan, j.matrix, j.scratch)
}

// A squareJob transposes a square in place.
type squareJob struct{ m core.Matrix }

func (j squareJob) runOnCPU(mem [][]byte) { cpu.TransposeSquare(cpuMatrix(j.m, mem[0])) }

func (j squareJob) launch(s *core.Stream) error { return gpu.TransposeSquare(s, &j.m) }
