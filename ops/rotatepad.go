package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// RotatePad rotates each column of src up by one, so that r[i] = src[(i+1) % rows], cuts it into blocks of
// domain rows, and pads each block with zeros so that together they fill a column of dst.
func RotatePad[T any](s *driver.Stream, dst, src views.View[T], domain int) error {
	return result(s, "ops.RotatePad", rotatePad((*core.Stream)(s), openPair(new(pair), dst, src), domain))
}

func rotatePad(s *core.Stream, p *pair, domain int) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if domain < 1 || p.src.Rows%domain != 0 {
		return badShape("a domain of %d does not cut the %d rows of src into whole blocks", domain, p.src.Rows)
	}
	blocks := p.src.Rows / domain
	if blocks == 0 {
		return p.checkDstShape(0, p.src.Cols)
	}
	if p.dst.Cols != p.src.Cols || p.dst.Rows < p.src.Rows || p.dst.Rows%blocks != 0 {
		return badShape("dst is %s, want %d columns of %d equal blocks of at least %d rows for a %s src",
			shapeOf(p.dst), p.src.Cols, blocks, domain, shapeOf(p.src))
	}
	if err := p.checkOverlap(); err != nil || p.dst.Empty() {
		return err
	}
	if s.Device().RunsGo() {
		return core.Overwritten(s, &p.dst, p.runOnCPU(s, func(dst, src cpu.Matrix) { cpu.RotatePad(dst, src, domain) }))
	}
	return core.Overwritten(s, &p.dst, gpu.RotatePad(s, &p.dst, &p.src, domain))
}
