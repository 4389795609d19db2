package ops

import (
	"slices"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Fill sets every element of dst to value.
func Fill[T any](s *driver.Stream, dst views.View[T], value T) error {
	var m core.Matrix
	openInto(&m, dst)
	return result(s, "ops.Fill", fill((*core.Stream)(s), &m, elem.BytesOf(&value)[:m.Elem]))
}

func fill(s *core.Stream, dst *core.Matrix, value []byte) error {
	s, err := core.Begin(s, writes(dst.Mem))
	if err != nil {
		return err
	}
	defer s.End()
	return runFill(s, dst, value)
}

// runFill is fill for a stream that holds dst.
func runFill(s *core.Stream, dst *core.Matrix, value []byte) (err error) {
	switch {
	case dst.Empty():
	case len(value) > gpu.MaxFillBytes:
		err = fillLarge(s, *dst, value)
	case s.Device().RunsGo():
		m, kept := *dst, slices.Clone(value)
		err = core.RunGo(s, func(mem [][]byte) { cpu.Fill(cpuMatrix(m, mem[0]), kept) }, writes(dst.Mem))
	default:
		err = gpu.Fill(s, dst, value)
	}
	return core.Overwritten(s, dst, err)
}

// fillLarge is for a value that is too large for a kernel's argument.
// It writes the first element piece by piece, and repeats that.
func fillLarge(s *core.Stream, dst core.Matrix, value []byte) error {
	for at := 0; at < len(value); at += gpu.MaxFillBytes {
		size := min(gpu.MaxFillBytes, len(value)-at)
		piece := core.Matrix{Mem: dst.Mem.Sub(at, size), Elem: size, Rows: 1, Cols: 1, Stride: 1}
		if err := runFill(s, &piece, value[at:at+size]); err != nil {
			return err
		}
	}
	if err := lift(s, dst.Sub(0, 0, dst.Rows, 1), 1); err != nil {
		return err
	}
	return broadcast(s, &pair{dst.Sub(0, 1, dst.Rows, dst.Cols-1), dst.Sub(0, 0, 1, 1)})
}
