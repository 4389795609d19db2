package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Pad puts src in the top left of dst, which is at least as large, and zeros elsewhere.
func Pad[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.Pad", pad((*core.Stream)(s), pairOf(dst, src)))
}

// Copy sets dst[i,j] = src[i,j]. The two have the same shape, and any strides.
func Copy[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.Copy", copyMatrix((*core.Stream)(s), matrixOf(dst), matrixOf(src)))
}

func pad(s *core.Stream, p pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if p.dst.Rows < p.src.Rows || p.dst.Cols < p.src.Cols {
		return badShape("dst is %s, which does not hold a %s src", shapeOf(p.dst), shapeOf(p.src))
	}
	return runPair(s, padJob{p}, &p)
}

func copyMatrix(s *core.Stream, dst, src core.Matrix) error {
	p := pair{dst, src}
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if err := p.checkDstShape(src.Rows, src.Cols); err != nil {
		return err
	}
	return runPair(s, padJob{p}, &p)
}

type padJob struct{ pair }

func (j padJob) runOnCPU(mem [][]byte) { cpu.Pad(j.cpuMatrices(mem)) }

func (j padJob) launch(s *core.Stream) error { return gpu.Pad(s, &j.dst, &j.src) }
