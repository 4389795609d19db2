package cuda

import (
	"context"
	"time"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
)

var eventFlags = [...]cu.EventFlags{
	backend.Ordering:     cu.EventDisableTiming,
	backend.Timed:        cu.EventDefault,
	backend.Interprocess: cu.EventDisableTiming | cu.EventInterprocess,
}

func (d *device) NewEvent(kind backend.EventKind) (backend.Event, error) {
	var e cu.Event
	err := d.call("cuEventCreate", func() cu.Result { return cu.EventCreate(&e, uint32(eventFlags[kind])) })
	return backend.Event(e), err
}

func (d *device) DestroyEvent(e backend.Event) error {
	return d.call("cuEventDestroy_v2", func() cu.Result { return cu.EventDestroyV2(cu.Event(e)) })
}

func (d *device) Record(e backend.Event, s backend.Stream) error {
	return d.callOn(uintptr(s), "cuEventRecord", func() cu.Result { return cu.EventRecord(cu.Event(e), cu.Stream(s)) })
}

func (d *device) Wait(s backend.Stream, e backend.Event) error {
	return d.callOn(uintptr(s), "cuStreamWaitEvent", func() cu.Result { return cu.StreamWaitEvent(cu.Stream(s), cu.Event(e), 0) })
}

func (d *device) SyncEvent(e backend.Event, w backend.Waiter) (err error) {
	if !w.InBackground() && spin(func() {
		err = d.callRelaxed(uintptr(e), "cuEventSynchronize", func() cu.Result { return cu.EventSynchronize(cu.Event(e)) })
	}) {
		return err
	}
	return backend.Poll(context.Background(), func() (bool, error) { return d.EventDone(e, w) })
}

func (d *device) EventDone(e backend.Event, _ backend.Waiter) (bool, error) {
	return d.query(uintptr(e), "cuEventQuery", func() cu.Result { return cu.EventQuery(cu.Event(e)) })
}

func (d *device) Elapsed(start, end backend.Event) (time.Duration, error) {
	var millis float32
	err := d.call("cuEventElapsedTime", func() cu.Result { return cu.EventElapsedTime(&millis, cu.Event(start), cu.Event(end)) })
	return time.Duration(float64(millis) * float64(time.Millisecond)), err
}

func (d *device) ExportEvent(e backend.Event) (backend.IPCHandle, error) {
	var h cu.IpcEventHandle
	err := d.call("cuIpcGetEventHandle", func() cu.Result { return cu.IpcGetEventHandle(&h, cu.Event(e)) })
	return h.Reserved, err
}

func (d *device) ImportEvent(h backend.IPCHandle) (backend.Event, error) {
	var e cu.Event
	err := d.call("cuIpcOpenEventHandle", func() cu.Result { return cu.IpcOpenEventHandle(&e, cu.IpcEventHandle{Reserved: h}) })
	return backend.Event(e), explainImport(err)
}
