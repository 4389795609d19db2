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
	return result(s, "ops.Collapse", collapse((*core.Stream)(s), openPair(new(pair), dst, src), step))
}

func collapse(s *core.Stream, p *pair, every int) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if every < 1 {
		return badShape("step is %d, want 1 or more", every)
	}
	step := min(every, max(p.src.Rows, 1)) // a larger one picks the same rows, and might overflow
	if err := p.checkDstShape(p.src.Rows/step+min(p.src.Rows%step, 1), p.src.Cols); err != nil {
		return err
	}
	if err := p.checkOverlap(); err != nil || p.dst.Empty() {
		return err
	}
	if s.Device().RunsGo() {
		return core.Overwritten(s, &p.dst, p.runOnCPU(s, func(dst, src cpu.Matrix) { cpu.Collapse(dst, src, step) }))
	}
	return core.Overwritten(s, &p.dst, gpu.Collapse(s, &p.dst, &p.src, step))
}
