package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Fill sets every element of dst to value.
func Fill[T any](s *driver.Stream, dst views.View[T], value T) error {
	m := matrixOf(dst)
	return result(s, "ops.Fill", fill((*core.Stream)(s), m, elem.BytesOf(&value)[:m.Elem]))
}

func fill(s *core.Stream, dst core.Matrix, value []byte) error {
	s, err := core.Begin(s, writes(dst.Mem))
	if err != nil {
		return err
	}
	defer s.End()
	switch {
	case dst.Empty():
	case len(value) > gpu.MaxFillBytes:
		err = fillLarge(s, dst, value)
	default:
		j := fillJob{dst: dst}
		copy(j.value[:], value)
		err = run(s, j, writes(dst.Mem))
	}
	return overwritten(s, &dst, err)
}

// fillLarge is for a value that is too large for a kernel's argument.
// It writes the first element piece by piece, and repeats that.
func fillLarge(s *core.Stream, dst core.Matrix, value []byte) error {
	for at := 0; at < len(value); at += gpu.MaxFillBytes {
		size := min(gpu.MaxFillBytes, len(value)-at)
		piece := core.Matrix{Mem: dst.Mem.Sub(at, size), Elem: size, Rows: 1, Cols: 1, Stride: 1}
		if err := fill(s, piece, value[at:at+size]); err != nil {
			return err
		}
	}
	if err := lift(s, dst.Sub(0, 0, dst.Rows, 1), 1); err != nil {
		return err
	}
	return broadcast(s, pair{dst.Sub(0, 1, dst.Rows, dst.Cols-1), dst.Sub(0, 0, 1, 1)})
}

type fillJob struct {
	dst   core.Matrix
	value [gpu.MaxFillBytes]byte
}

func (j fillJob) runOnCPU(mem [][]byte) { cpu.Fill(cpuMatrix(j.dst, mem[0]), j.value[:j.dst.Elem]) }

func (j fillJob) launch(s *core.Stream) error { return gpu.Fill(s, &j.dst, &j.value) }
