package cuda

import (
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

// A batch needs the functions themselves, which package cu keeps to itself. So this names its library once more.
var (
	library = dl.Library{Name: "the CUDA driver", Candidates: func() ([]string, string) { return []string{cu.Path()}, "" }}

	procExchangeMode = dl.Proc{Lib: &library, Name: "cuThreadExchangeStreamCaptureMode"}
	procPushContext  = dl.Proc{Lib: &library, Name: "cuCtxPushCurrent_v2"}
	procPopContext   = dl.Proc{Lib: &library, Name: "cuCtxPopCurrent_v2"}
)

func (d *device) EnterBatch(b *dl.Batch, add func()) error {
	if err := library.Load(); err != nil {
		return err
	}
	cells := b.Cells()
	mode, popped := uintptr(unsafe.Pointer(&cells[0])), uintptr(unsafe.Pointer(&cells[1]))
	cells[0] = uintptr(cu.StreamCaptureModeRelaxed)

	b.Reset()
	relaxed := b.Add(&procExchangeMode, mode, 0, 0, 0, 0, 0, 0, 0)
	pushed := b.Add(&procPushContext, uintptr(d.ctx), 0, 0, 0, 0, 0, 0, 0)
	add()
	b.AddUndo(pushed, &procPopContext, popped)
	b.AddUndo(relaxed, &procExchangeMode, mode)
	b.Run()

	p, status, err := b.Failure()
	switch {
	case p == nil || p.Lib != &library:
		return nil
	case err != nil:
		return d.check(p.Name, cu.ErrorMissingSymbol)
	}
	return d.check(p.Name, cu.Result(status))
}
