package cuda

import (
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/errs"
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

func (d *device) SyncStream(s backend.Stream, _ backend.Waiter) error {
	return d.callOn(uintptr(s), "cuStreamSynchronize", func() cu.Result { return cu.StreamSynchronize(cu.Stream(s)) })
}

// A process can make few C callbacks, so one serves all host functions and finds each by its number.
var (
	hostFuncs    sync.Map // uintptr to func()
	lastHostFunc atomic.Uintptr
	callHostFunc = sync.OnceValue(func() cu.HostFn {
		return cu.NewHostFn(func(number uintptr) {
			if f, ok := hostFuncs.LoadAndDelete(number); ok {
				f.(func())()
			}
		})
	})
)

func (d *device) HostFunc(s backend.Stream, f func()) error {
	number := lastHostFunc.Add(1)
	hostFuncs.Store(number, f)
	err := d.call("cuLaunchHostFunc", func() cu.Result { return cu.LaunchHostFunc(cu.Stream(s), callHostFunc(), number) })
	if err != nil {
		hostFuncs.Delete(number)
	}
	return err
}
