package core

import (
	"cmp"
	"context"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// An Event is a point in a stream's work.
type Event struct {
	owner
	handle backend.Event
	kind   backend.EventKind
	on     *stream // not nil if that is the stream of a Run, whose waits end with its context
}

var (
	errNilEvent    = errs.New(errs.Argument, "the event is nil or was not recorded on a Stream")
	errEventClosed = errs.New(errs.Closed, "the event is closed")
	errNilContext  = errs.New(errs.Argument, "the context is nil")
)

// takeEvent returns an ordering event. They are reused, since making one costs more than recording it.
func (d *Device) takeEvent() (backend.Event, error) {
	if e, ok := d.events.pop(); ok {
		return e, nil
	}
	return d.be.NewEvent(backend.Ordering)
}

// recycle takes back an event, or zero. Streams that were told to wait for it are not affected.
func (d *Device) recycle(e backend.Event) {
	const most = 4096
	if e != 0 && !d.events.push(e, most) {
		_ = d.be.DestroyEvent(e) // fails only after a fault
	}
}

// waitEvent blocks until e has happened or ctx ends.
func (d *Device) waitEvent(ctx context.Context, e backend.Event, w backend.Waiter) error {
	switch {
	case ctx == nil:
		return errNilContext
	case ctx.Done() == nil:
		return d.be.SyncEvent(e, w)
	}
	// A host callback would cost ten times as much, and never runs after a fault.
	return backend.Poll(ctx, func() (bool, error) { return d.be.EventDone(e, w) })
}

// either returns a context for waitEvent that ends when one of the two does. a may be nil, and then so is the result.
func either(a, b context.Context) context.Context {
	switch {
	case a == nil || b.Done() == nil:
		return a
	case a.Done() == nil:
		return b
	}
	return eitherContext{a, b}
}

// An eitherContext serves only for polling: Done knows nothing of the other.
type eitherContext struct {
	context.Context
	other context.Context
}

func (c eitherContext) Err() error { return cmp.Or(c.Context.Err(), c.other.Err()) }

// Record returns an event that happens when the stream's work so far has ended.
func (s *Stream) Record(kind backend.EventKind) (*Event, error) {
	return s.record(kind, description{noun: "an event"})
}

// RecordInternal is Record for the library's own events.
func (s *Stream) RecordInternal() (*Event, error) { return s.record(backend.Ordering, untracked) }

func (s *Stream) record(kind backend.EventKind, what description) (*Event, error) {
	st, err := s.enterForEvent("an event")
	if err != nil {
		return nil, err
	}
	defer st.leave()
	e, err := st.newEvent(kind, what)
	if err == nil && st.request != nil {
		e.on = st
	}
	return e, err
}

// enterForEvent is enterNotCapturing, but lets events fork and join the streams of another library's capture.
func (s *Stream) enterForEvent(what string) (*stream, error) {
	if s.valid() == nil && s.st.borrowed {
		return s.enter()
	}
	return s.enterNotCapturing(what)
}

func (st *stream) newEvent(kind backend.EventKind, what description) (*Event, error) {
	d := st.dev
	if kind == backend.Ordering {
		handle, err := st.record()
		if err != nil {
			return nil, err
		}
		return d.adoptEvent(handle, kind, what), nil
	}
	handle, err := d.be.NewEvent(kind)
	if err != nil {
		return nil, err
	}
	if err := d.be.Record(handle, st.handle); err != nil {
		return nil, cmp.Or(err, d.be.DestroyEvent(handle))
	}
	return d.adoptEvent(handle, kind, what), nil
}

// ImportEvent opens an event that another process exported.
func (d *Device) ImportEvent(h backend.IPCHandle) (*Event, error) {
	if err := d.Start(); err != nil {
		return nil, err
	}
	handle, err := d.be.ImportEvent(h)
	if err != nil {
		return nil, err
	}
	return d.adoptEvent(handle, backend.Interprocess, description{noun: "an imported event"}), nil
}

func (d *Device) adoptEvent(handle backend.Event, kind backend.EventKind, what description) *Event {
	e := &Event{handle: handle, kind: kind}
	e.adopt(&resource{dev: d, dispose: func(r *resource) error {
		defer r.finish()
		if kind == backend.Ordering {
			d.recycle(handle)
			return nil
		}
		return d.be.DestroyEvent(handle)
	}}, what)
	return e
}

// with runs f while the event is held open.
func (e *Event) with(f func(*Device) error) error {
	if e == nil || e.r == nil {
		return errNilEvent
	}
	if !e.hold() {
		return errEventClosed
	}
	defer e.r.release()
	return f(e.r.dev)
}

// Wait makes the stream's later work wait for e.
func (s *Stream) Wait(e *Event) error {
	st, err := s.enterForEvent("waiting for an event")
	if err != nil {
		return err
	}
	defer st.leave()
	return e.with(func(dev *Device) error { return st.wait(dev, e.handle) })
}

// Sync blocks until the event has happened or ctx ends.
func (e *Event) Sync(ctx context.Context) error {
	return e.with(func(dev *Device) error { return e.wait(ctx, dev) })
}

func (e *Event) wait(ctx context.Context, dev *Device) error {
	if e.on != nil && !e.on.request.returned.Load() {
		ctx = either(ctx, e.on.ctx)
	}
	return dev.waitEvent(ctx, e.handle, backend.Program)
}

// Done reports whether the event has happened.
func (e *Event) Done() (done bool, err error) {
	err = e.with(func(dev *Device) (err error) {
		done, err = dev.be.EventDone(e.handle, backend.Program)
		return err
	})
	return done, err
}

// Since waits for both events and returns the time from start to e.
func (e *Event) Since(start *Event) (elapsed time.Duration, err error) {
	err = e.with(func(dev *Device) error {
		return start.with(func(startDev *Device) (err error) {
			switch {
			case e.kind != backend.Timed || start.kind != backend.Timed:
				return errs.New(errs.Argument, "both events must come from RecordTimed")
			case dev != startDev:
				return errs.New(errs.WrongDevice, "the events are on %s and %s", startDev.name, dev.name)
			}
			if err := cmp.Or(start.wait(context.Background(), dev), e.wait(context.Background(), dev)); err != nil {
				return err
			}
			elapsed, err = dev.be.Elapsed(start.handle, e.handle)
			return err
		})
	})
	return elapsed, err
}

// Export returns the handle by which another process imports the event.
func (e *Event) Export() (h backend.IPCHandle, err error) {
	err = e.with(func(dev *Device) (err error) {
		if e.kind != backend.Interprocess {
			return errs.New(errs.Argument, "the event must come from RecordShared")
		}
		h, err = dev.be.ExportEvent(e.handle)
		return err
	})
	return h, err
}

// Handle returns the back end's handle, or 0 if the event is closed.
func (e *Event) Handle() backend.Event {
	if e.with(func(*Device) error { return nil }) != nil {
		return 0
	}
	return e.handle
}

// Close releases the event. Streams that wait for it still do.
func (e *Event) Close() error {
	if e == nil || e.r == nil {
		return errNilEvent
	}
	wasOpen, err := e.close()
	if !wasOpen {
		return errEventClosed
	}
	return err
}
