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
	return result(s, "ops.Transpose", transpose((*core.Stream)(s), matrixOf(dst), matrixOf(src)))
}

func transpose(s *core.Stream, dst, src core.Matrix) error {
	p := pair{dst, src}
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if err := p.checkDstShape(src.Cols, src.Rows); err != nil {
		return err
	}
	return runPair(s, transposeJob{p}, &p)
}

type transposeJob struct{ pair }

func (j transposeJob) runOnCPU(mem [][]byte) { cpu.Transpose(j.cpuMatrices(mem)) }

func (j transposeJob) launch(s *core.Stream) error { return gpu.Transpose(s, &j.dst, &j.src) }
