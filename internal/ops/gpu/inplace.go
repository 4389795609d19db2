package gpu

import (
	"errors"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/inplace"
)

// An inPlaceRun is a plan and the memory that it works on.
type inPlaceRun struct {
	inplace.Plan
	matrix, scratch core.Window
}

// TransposeInPlace takes the steps of a plan.
func TransposeInPlace(s *core.Stream, plan inplace.Plan, matrix, scratch core.Window) error {
	j := inPlaceRun{plan, matrix, scratch}
	if err := j.loadKernels(s.Device()); err != nil {
		return err
	}
	for _, step := range j.Steps {
		if err := j.take(s, step); err != nil {
			return err
		}
	}
	return nil
}

var errRehearsed = errors.New("the recording is not needed")

// loadKernels loads what the steps launch. That takes device memory, so it must not be left until the matrix is
// half done. Only a launch chooses a transpose's kernel, so one of each kind is recorded and thrown away.
func (j inPlaceRun) loadKernels(dev *core.Device) error {
	if _, err := copyPiecesKernel().On(dev); err != nil || j.Scratch == j.matrix.Size() {
		return err // the one transpose of a matrix that fits the scratch comes first
	}
	_, err := dev.Capture(func(s *core.Stream) error {
		seen := map[inplace.Move]bool{}
		for _, step := range j.Steps {
			kind := step.Moves[0]
			kind.Dst.Offset, kind.Src.Offset = kind.Dst.Offset%vectorBytes, kind.Src.Offset%vectorBytes
			if step.Transposes && !seen[kind] {
				if err := j.take(s, step); err != nil {
					return err
				}
				seen[kind] = true
			}
		}
		return errRehearsed
	})
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return err
}

func (j inPlaceRun) take(s *core.Stream, step inplace.Step) error {
	if !step.Transposes {
		return j.copyPieces(s, step.Moves)
	}
	dst, src := j.open(step.Moves[0].Dst), j.open(step.Moves[0].Src)
	return Transpose(s, &dst, &src)
}

func (j inPlaceRun) open(r inplace.Rect) core.Matrix {
	mem := j.matrix
	if r.Scratch {
		mem = j.scratch
	}
	return core.Matrix{Mem: mem.Sub(r.Offset*j.Elem, (r.End()-r.Offset)*j.Elem), Elem: j.Elem, Rows: r.Rows, Cols: r.Cols, Stride: r.Stride}
}
