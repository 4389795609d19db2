package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Broadcast repeats src down and across dst: dst[i,j] = src[i % rows, j % cols].
func Broadcast[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.Broadcast", broadcast((*core.Stream)(s), openPair(new(pair), dst, src)))
}

// Lift repeats the first height rows of m down the rest, in place: m[i,j] = m[i % height, j].
// Pass a chunk to leave later rows alone.
func Lift[T any](s *driver.Stream, m views.View[T], height int) error {
	return result(s, "ops.Lift", lift((*core.Stream)(s), matrixOf(m), height))
}

func broadcast(s *core.Stream, p *pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if min(p.src.Rows, p.src.Cols) == 0 && min(p.dst.Rows, p.dst.Cols) > 0 {
		return badShape("src is %s, which has nothing to fill a %s dst with", shapeOf(p.src), shapeOf(p.dst))
	}
	if err := p.checkOverlap(); err != nil {
		return err
	}
	return core.Overwritten(s, &p.dst, runBroadcast(s, p))
}

func lift(s *core.Stream, m core.Matrix, height int) error {
	s, err := core.Begin(s, core.Use{Name: "m", Mem: m.Mem, Access: core.Write})
	if err != nil {
		return err
	}
	defer s.End()
	if m.Rows == 0 && height >= 0 {
		return nil
	}
	if height < 1 || height > m.Rows {
		return badShape("height is %d, want 1 to the %d rows of m", height, m.Rows)
	}
	if height < m.Rows && !m.Empty() && !s.Device().RunsGo() {
		return gpu.Lift(s, &m, height)
	}
	return runBroadcast(s, &pair{m.Sub(height, 0, m.Rows-height, m.Cols), m.Sub(0, 0, height, m.Cols)})
}

func runBroadcast(s *core.Stream, p *pair) error {
	switch {
	case p.dst.Empty():
		return nil
	case s.Device().RunsGo():
		return p.runOnCPU(s, cpu.Broadcast)
	}
	return gpu.Broadcast(s, &p.dst, &p.src)
}
