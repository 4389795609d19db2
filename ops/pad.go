package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Pad puts src in the top left of dst, which is at least as large, and zeros elsewhere.
// If src is that very corner of dst, only the zeros are written.
func Pad[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.Pad", pad((*core.Stream)(s), openPair(new(pair), dst, src)))
}

// Copy sets dst[i,j] = src[i,j]. The two have the same shape, and any strides.
func Copy[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.Copy", copyMatrix((*core.Stream)(s), openPair(new(pair), dst, src)))
}

func pad(s *core.Stream, p *pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if p.dst.Rows < p.src.Rows || p.dst.Cols < p.src.Cols {
		return badShape("dst is %s, which does not hold a %s src", shapeOf(p.dst), shapeOf(p.src))
	}
	if p.srcIsCorner() {
		return padInPlace(s, p.dst, p.src.Rows, p.src.Cols)
	}
	return runPad(s, p)
}

// srcIsCorner reports whether each element of src is the element of dst with the same indices.
func (p *pair) srcIsCorner() bool {
	return p.dst.Mem.Addr() == p.src.Mem.Addr() && p.dst.Mem.Meets(&p.src.Mem) && (p.src.Cols == 1 || p.src.Stride == p.dst.Stride)
}

// padInPlace zeroes all of dst but its corner, which keeps the errors of what it holds.
func padInPlace(s *core.Stream, dst core.Matrix, rows, cols int) error {
	if err := run(s, zeroAroundJob{dst, rows, cols}, writes(dst.Mem)); err != nil {
		return err
	}
	below, beside := dst.Sub(rows, 0, dst.Rows-rows, cols), dst.Sub(0, cols, dst.Rows, dst.Cols-cols)
	core.Overwrites(s, &below)
	core.Overwrites(s, &beside)
	return nil
}

type zeroAroundJob struct {
	dst        core.Matrix
	rows, cols int
}

func (j zeroAroundJob) runOnCPU(mem [][]byte) {
	cpu.ZeroAround(cpuMatrix(j.dst, mem[0]), j.rows, j.cols)
}

func (j zeroAroundJob) launch(s *core.Stream) error { return gpu.ZeroAround(s, &j.dst, j.rows, j.cols) }

func copyMatrix(s *core.Stream, p *pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if err := p.checkDstShape(p.src.Rows, p.src.Cols); err != nil {
		return err
	}
	return runPad(s, p)
}

func runPad(s *core.Stream, p *pair) error {
	if err := p.checkOverlap(); err != nil || p.dst.Empty() {
		return err
	}
	if s.Device().RunsGo() {
		return core.Overwritten(s, &p.dst, p.runOnCPU(s, cpu.Pad))
	}
	return core.Overwritten(s, &p.dst, gpu.Pad(s, &p.dst, &p.src))
}
