package driver

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/ipc"
)

// Handle returns the device's primary CUcontext.
//
// Like all raw handles, it means something to C only on a device of [KindCUDA]. They are 0 after Close,
// and do not keep their owner from being collected.
func (d *Device) Handle() uintptr {
	if d.core().Start() != nil {
		return 0
	}
	return d.core().Backend().Context()
}

// Handle returns the CUstream. [Stream.Do] is the safe way to use it.
func (s *Stream) Handle() uintptr { return uintptr(s.core().Handle()) }

// Handle returns the CUevent.
func (e *Event) Handle() uintptr { return uintptr(e.core().Handle()) }

// Handle returns the CUmodule.
func (m *Module) Handle() uintptr { return uintptr(m.core().Handle()) }

// Handle returns the CUfunction.
func (k *Kernel) Handle() uintptr { return uintptr(k.core().Handle()) }

// Handle returns the CUgraphExec, which Update may replace.
func (g *Graph) Handle() uintptr { return uintptr(g.core().Handle()) }

// Do lets another library enqueue work on the stream. It calls f with the raw CUstream, on a locked thread
// with the device's context current. The memory in uses is checked first, and outlives that work as it would a launch.
// Wrap what is written in [Writes].
// f must not call a devmem.Mirror whose slice is among uses: that would wait for f.
func (s *Stream) Do(f func(stream uintptr) error, uses ...Arg) error {
	const call = "Stream.Do"
	if f == nil {
		return s.result(call, errs.New(ErrArgument, "the function is nil"))
	}
	held, err := core.CollectUses(func(a core.Args) {
		for _, memory := range uses {
			addMemory(Args(a), memory, Read)
		}
	})
	if err == nil {
		err = core.Do(s.core(), f, held...)
	}
	return s.result(call, err)
}

// BorrowStream wraps another library's CUstream, which must belong to the device's primary context.
// Handle 0 is the legacy null stream. Close leaves the stream to its owner, who may destroy it from then on.
//
// While the owner captures a graph on it, the stream takes what one in [Device.Capture] does, and events too.
// The memory that such work uses is held until the owner has destroyed that graph.
func (d *Device) BorrowStream(handle uintptr) (*Stream, error) {
	s, err := d.core().BorrowStream(handle)
	return (*Stream)(s), errs.In("driver.BorrowStream", err)
}

// RecordShared is Record for an event that [Event.Export] can hand to another process. It needs a real GPU.
func (s *Stream) RecordShared() (*Event, error) {
	return s.record("Stream.RecordShared", backend.Interprocess)
}

// Export returns a line of text by which another process on this machine imports the event, as long as it is open.
func (e *Event) Export() (string, error) {
	h, err := e.core().Export()
	if err != nil {
		return "", errs.In("Event.Export", err)
	}
	return ipc.Ticket{Kind: ipc.Event, Handle: h}.String(), nil
}

// ImportEvent opens an event that another process exported.
func (d *Device) ImportEvent(handle string) (*Event, error) {
	const call = "driver.ImportEvent"
	ticket, err := ipc.Parse(handle, ipc.Event)
	if err != nil {
		return nil, errs.In(call, err)
	}
	e, err := d.core().ImportEvent(ticket.Handle)
	return (*Event)(e), errs.In(call, err)
}
