package cuda

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

func (d *device) NewStream(priority int) (backend.Stream, error) {
	// CUDA counts the other way, and clamps by itself what fits its type.
	level := int32(-min(max(priority, 0), 1<<10))
	var s cu.Stream
	err := d.call("cuStreamCreateWithPriority", func() cu.Result {
		return cu.StreamCreateWithPriority(&s, uint32(cu.StreamNonBlocking), level)
	})
	return backend.Stream(s), err
}

func (d *device) CheckStream(s backend.Stream) error {
	if cu.Stream(s) == cu.StreamPerThread {
		return errs.New(errs.Argument, "the per-thread stream is another one on each thread, and goroutines change threads")
	}
	var ctx cu.Context
	if err := d.call("cuStreamGetCtx", func() cu.Result { return cu.StreamGetCtx(cu.Stream(s), &ctx) }); err != nil {
		return err
	}
	if ctx != d.ctx {
		return errs.New(errs.WrongDevice, "the stream belongs to context %#x, not to this device's primary context %#x", ctx, d.ctx)
	}
	return nil
}

func (d *device) DestroyStream(s backend.Stream) error {
	return d.call("cuStreamDestroy_v2", func() cu.Result { return cu.StreamDestroyV2(cu.Stream(s)) })
}

// spinning counts the goroutines that wait inside the driver, where each spins on a thread of its own.
// Past a few of them, the others poll and sleep.
var (
	spinning     atomic.Int32
	mostSpinning = int32(max(1, runtime.GOMAXPROCS(0)-1))
)

// spin runs wait, unless too many goroutines are spinning already.
func spin(wait func()) bool {
	defer spinning.Add(-1)
	if spinning.Add(1) > mostSpinning {
		return false
	}
	wait()
	return true
}

func (d *device) SyncStream(s backend.Stream, w backend.Waiter) (err error) {
	if spin(func() {
		err = d.callRelaxed(uintptr(s), "cuStreamSynchronize", func() cu.Result { return cu.StreamSynchronize(cu.Stream(s)) })
	}) {
		return err
	}
	// Polling the stream itself might never end, if others keep giving it work.
	e, err := d.NewEvent(backend.Ordering)
	if err != nil {
		return err
	}
	if err = d.Record(e, s); err == nil {
		err = d.SyncEvent(e, w)
	}
	return cmp.Or(err, d.DestroyEvent(e))
}

func (d *device) StreamDone(s backend.Stream, w backend.Waiter) (bool, error) {
	if w != backend.Program { // another library may be capturing on the raw handle, and a query would spoil that
		if id, err := d.CaptureID(s); id != 0 || err != nil {
			return false, err
		}
	}
	return d.query(uintptr(s), "cuStreamQuery", func() cu.Result { return cu.StreamQuery(cu.Stream(s)) })
}

func (d *device) HostFunc(s backend.Stream, f func()) error {
	return withCallback(func() {
		// The callback's goroutine belongs to the driver's thread, and the process dies if f ends it.
		var call sync.WaitGroup
		call.Go(f)
		call.Wait()
	}, func(fn cu.HostFn, data unsafe.Pointer) error {
		return d.call("cuLaunchHostFunc", func() cu.Result { return cu.LaunchHostFunc(cu.Stream(s), fn, uintptr(data)) })
	})
}
