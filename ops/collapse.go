package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Collapse keeps every step-th row: dst[i,j] = src[i*step, j]. dst has src's rows divided by step, rounded up.
func Collapse[T any](s *driver.Stream, dst, src views.View[T], step int) error {
	return result(s, "ops.Collapse", collapse((*core.Stream)(s), pairOf(dst, src), step))
}

func collapse(s *core.Stream, p pair, step int) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if step < 1 {
		return badShape("step is %d, want 1 or more", step)
	}
	step = min(step, max(p.src.Rows, 1)) // a larger one picks the same rows, and might overflow
	if err := p.checkDstShape(p.src.Rows/step+min(p.src.Rows%step, 1), p.src.Cols); err != nil {
		return err
	}
	return runPair(s, collapseJob{p, step}, &p)
}

type collapseJob struct {
	pair
	step int
}

func (j collapseJob) runOnCPU(mem [][]byte) {
	dst, src := j.cpuMatrices(mem)
	cpu.Collapse(dst, src, j.step)
}

func (j collapseJob) launch(s *core.Stream) error { return gpu.Collapse(s, &j.dst, &j.src, j.step) }
