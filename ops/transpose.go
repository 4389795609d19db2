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

// TransposePad puts the transpose of src in the top left of dst, which is at least as large, and zeros elsewhere.
// It is [Transpose] and then [Pad], without a matrix between them: each element of dst is written once.
func TransposePad[T any](s *driver.Stream, dst, src views.View[T]) error {
	return result(s, "ops.TransposePad", transposePad((*core.Stream)(s), pairOf(dst, src)))
}

func transposePad(s *core.Stream, p pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if p.dst.Rows < p.src.Cols || p.dst.Cols < p.src.Rows {
		return badShape("dst is %s, which does not hold the %s transpose of a %s src", shapeOf(p.dst), core.Shape(p.src.Cols, p.src.Rows), shapeOf(p.src))
	}
	return runPair(s, transposePadJob{p}, &p)
}

type transposePadJob struct{ pair }

func (j transposePadJob) runOnCPU(mem [][]byte) { cpu.TransposePad(j.cpuMatrices(mem)) }

func (j transposePadJob) launch(s *core.Stream) error { return gpu.TransposePad(s, &j.dst, &j.src) }
