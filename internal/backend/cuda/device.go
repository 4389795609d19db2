package cuda

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

type device struct {
	id           cu.Device
	props        backend.Properties
	maxPitch     int
	pooled       bool // it has memory pools
	demandPaging bool // it moves managed memory on demand

	ctx  cu.Context
	pool cu.MemoryPool

	sticky       backend.Sticky
	needsContext atomic.Bool  // a call on a stream has failed for want of it
	captures     atomic.Int32 // under way
}

func (d *device) Properties() backend.Properties { return d.props }

func (d *device) Traits() backend.Traits {
	return backend.Traits{Family: family, Pooled: d.pooled, StallsStreams: true, Oversubscribes: d.demandPaging, StageBytes: 4 << 20}
}

func (d *device) Context() uintptr { return uintptr(d.ctx) }

func (d *device) Start() error {
	if p := &d.props; p.Major < 6 {
		return errs.New(errs.Unsupported, "%s has compute capability %d.%d, and purecuda needs 6.0 or later", p.Name, p.Major, p.Minor)
	}
	if d.ctx == 0 {
		if err := d.check("cuDevicePrimaryCtxRetain", cu.DevicePrimaryCtxRetain(&d.ctx, d.id)); err != nil {
			return err
		}
	}
	if !d.pooled {
		return nil
	}
	// The default pool is shared with other libraries, so its threshold is not ours to raise.
	if d.pool == 0 {
		props := &cu.MemPoolProps{AllocType: cu.MemAllocationTypePinned, Location: d.location()}
		if err := d.call("cuMemPoolCreate", func() cu.Result { return cu.MemPoolCreate(&d.pool, props) }); err != nil {
			return err
		}
	}
	keep, no := uint64(math.MaxUint64), int32(0)
	return d.call("cuMemPoolSetAttribute", func() cu.Result {
		// Or the driver may make an allocation's stream wait for any other that has a free pending.
		if r := cu.MemPoolSetAttribute(d.pool, cu.MempoolAttrReuseAllowInternalDependencies, unsafe.Pointer(&no)); r != cu.Success {
			return r
		}
		return cu.MemPoolSetAttribute(d.pool, cu.MempoolAttrReleaseThreshold, unsafe.Pointer(&keep))
	})
}

func (d *device) location() cu.MemLocation {
	return cu.MemLocation{Type: cu.MemLocationTypeDevice, Id: int32(d.id)}
}

// callArgs is room for what calls on hot paths pass by pointer, which would otherwise go to the heap each time.
type callArgs struct {
	ctx        cu.Context
	ptr        cu.DevicePtr
	count      int32
	mode       cu.StreamCaptureMode
	status     cu.StreamCaptureStatus
	id         uint64
	copy       cu.Memcpy2DParams
	launch     cu.LaunchConfig
	attributes [2]cu.LaunchAttribute
}

var callArgsPool = sync.Pool{New: func() any { return new(callArgs) }}

func takeCallArgs() *callArgs { return callArgsPool.Get().(*callArgs) }

// relax locks the thread and puts it in the relaxed capture mode, until restore. In the default mode, a call that
// waits, asks or allocates fails while any library on any thread captures a graph, and spoils that graph.
func relax() *callArgs {
	runtime.LockOSThread()
	c := takeCallArgs()
	c.mode = cu.StreamCaptureModeRelaxed
	cu.ThreadExchangeStreamCaptureMode(&c.mode)
	return c
}

func restore(c *callArgs) {
	cu.ThreadExchangeStreamCaptureMode(&c.mode)
	callArgsPool.Put(c)
	runtime.UnlockOSThread()
}

func (d *device) Enter(f func() error) error {
	c := relax()
	defer restore(c)
	if r := cu.CtxPushCurrentV2(d.ctx); r != cu.Success {
		return d.check("cuCtxPushCurrent_v2", r)
	}
	defer cu.CtxPopCurrentV2(&c.ctx)
	return f()
}

// call makes one driver call with the context current.
func (d *device) call(name string, f func() cu.Result) error {
	return d.Enter(func() error { return d.check(name, f()) })
}

// callOn is call for a function that takes a stream or an event, and so finds the context by itself.
// That saves two calls in three. Where a driver wants the context all the same, it is given from then on.
func (d *device) callOn(handle uintptr, name string, f func() cu.Result) error {
	if !d.findsContext(handle) {
		return d.call(name, f)
	}
	if r := f(); !wantsContext(r) {
		return d.check(name, r)
	}
	return d.retried(d.call(name, f))
}

// findsContext reports whether a call on the stream or event may be tried without the context.
// The null streams stand for the current context, and a failed call may spoil a capture.
func (d *device) findsContext(handle uintptr) bool {
	return handle > uintptr(cu.StreamPerThread) && !d.needsContext.Load() && d.captures.Load() == 0
}

// wantsContext reports whether a call may have failed only because the context was not current.
func wantsContext(r cu.Result) bool {
	return r == cu.ErrorInvalidContext || r == cu.ErrorInvalidHandle || r == cu.ErrorContextIsDestroyed
}

// retried takes the result of repeating such a call with the context, and returns it.
func (d *device) retried(err error) error {
	if err == nil {
		d.needsContext.Store(true)
	}
	return err
}

// callRelaxed is callOn for a function that the capture modes restrict.
func (d *device) callRelaxed(handle uintptr, name string, f func() cu.Result) error {
	defer restore(relax())
	return d.callOn(handle, name, f)
}

// query asks whether the work of a stream or an event has ended.
func (d *device) query(handle uintptr, name string, f func() cu.Result) (done bool, err error) {
	err = d.callRelaxed(handle, name, func() cu.Result {
		r := f()
		if done = r == cu.Success; r == cu.ErrorNotReady {
			return cu.Success
		}
		return r
	})
	return done, err
}
