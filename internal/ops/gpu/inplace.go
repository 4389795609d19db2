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
	run := inPlaceRun{plan, matrix, scratch}
	if err := run.loadKernels(s.Device()); err != nil {
		return err
	}
	for _, step := range run.Steps {
		if err := run.launchStep(s, step); err != nil {
			return err
		}
	}
	return nil
}

// errDiscardRecording ends a capture without making a graph.
var errDiscardRecording = errors.New("the recording is not needed")

// loadKernels loads what the steps launch. That takes device memory, so it must not be left until the matrix is
// half done. Only a launch chooses a transpose's kernel, so one of each kind is recorded and thrown away.
func (run inPlaceRun) loadKernels(dev *core.Device) error {
	if _, err := copyListKernel().On(dev); err != nil || run.Scratch == run.matrix.Size() {
		return err // the one transpose of a matrix that fits the scratch comes first
	}
	_, err := dev.Capture(func(s *core.Stream) error {
		seen := map[inplace.Move]bool{}
		for _, step := range run.Steps {
			kind := step.Moves[0]
			kind.Dst.Offset, kind.Src.Offset = kind.Dst.Offset%vectorBytes, kind.Src.Offset%vectorBytes
			if step.Transposes && !seen[kind] {
				if err := run.launchStep(s, step); err != nil {
					return err
				}
				seen[kind] = true
			}
		}
		return errDiscardRecording
	})
	if errors.Is(err, errDiscardRecording) {
		return nil
	}
	return err
}

func (run inPlaceRun) launchStep(s *core.Stream, step inplace.Step) error {
	if !step.Transposes {
		return run.launchCopies(s, step.Moves)
	}
	dst, src := run.matrixAt(step.Moves[0].Dst), run.matrixAt(step.Moves[0].Src)
	return Transpose(s, &dst, &src)
}

func (run inPlaceRun) matrixAt(r inplace.Rect) core.Matrix {
	mem := run.matrix
	if r.Scratch {
		mem = run.scratch
	}
	return core.Matrix{Mem: mem.Sub(r.Offset*run.Elem, (r.End()-r.Offset)*run.Elem), Elem: run.Elem, Rows: r.Rows, Cols: r.Cols, Stride: r.Stride}
}
