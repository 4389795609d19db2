package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// BitReverse moves each row to the index with the reversed bits: dst[reverse(i), j] = src[i,j].
// The number of rows is a power of two. dst may be exactly src.
func BitReverse[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.BitReverse", bitReverse((*core.Stream)(s), openPair(new(pair), dst, src)))
}

func bitReverse(s *core.Stream, p *pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if err := p.checkDstShape(p.src.Rows, p.src.Cols); err != nil {
		return err
	}
	if rows := p.src.Rows; rows > 0 && rows&(rows-1) != 0 {
		return badShape("src has %d rows, which is not a power of two", rows)
	}
	if p.dst.Mem.Addr() == p.src.Mem.Addr() && (p.src.Cols <= 1 || p.dst.Stride == p.src.Stride) {
		return runBitReverse(s, p, true)
	}
	if err := p.checkOverlap(); err != nil {
		return err
	}
	return core.Overwritten(s, &p.dst, runBitReverse(s, p, false))
}

func runBitReverse(s *core.Stream, p *pair, inPlace bool) error {
	switch {
	case p.dst.Empty():
		return nil
	case s.Device().RunsGo():
		return p.runOnCPU(s, cpu.BitReverse)
	}
	return gpu.BitReverse(s, &p.dst, &p.src, inPlace)
}
