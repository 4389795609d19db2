package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Transpose sets dst[j,i] = src[i,j].
func Transpose[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.Transpose", transpose((*core.Stream)(s), openPair(new(pair), dst, src)))
}

func transpose(s *core.Stream, p *pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if err := p.checkDstShape(p.src.Cols, p.src.Rows); err != nil {
		return err
	}
	if err := p.checkOverlap(); err != nil || p.dst.Empty() {
		return err
	}
	if s.Device().RunsGo() {
		return core.Overwritten(s, &p.dst, p.runOnCPU(s, cpu.Transpose))
	}
	return core.Overwritten(s, &p.dst, gpu.Transpose(s, &p.dst, &p.src))
}

// TransposePad puts the transpose of src in the top left of dst, which is at least as large, and zeros elsewhere.
// It is [Transpose] and then [Pad], without a matrix between them: each element of dst is written once.
func TransposePad[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.TransposePad", transposePad((*core.Stream)(s), openPair(new(pair), dst, src)))
}

func transposePad(s *core.Stream, p *pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if p.dst.Rows < p.src.Cols || p.dst.Cols < p.src.Rows {
		return badShape("dst is %s, which does not hold the %s transpose of a %s src", shapeOf(p.dst), core.Shape(p.src.Cols, p.src.Rows), shapeOf(p.src))
	}
	if err := p.checkOverlap(); err != nil || p.dst.Empty() {
		return err
	}
	if s.Device().RunsGo() {
		return core.Overwritten(s, &p.dst, p.runOnCPU(s, cpu.TransposePad))
	}
	return core.Overwritten(s, &p.dst, gpu.TransposePad(s, &p.dst, &p.src))
}
