package host

import (
	"time"

	"github.com/purecuda/purecuda/internal/backend"
)

type event struct {
	mark
	timed bool
	at    time.Time // set by the stream
}

func (d *Device) NewEvent(kind backend.EventKind) (handle backend.Event, err error) {
	if kind == backend.Interprocess {
		return 0, errIPC()
	}
	err = d.call(func() error {
		handle = backend.Event(newHandle())
		d.events[handle] = &event{timed: kind == backend.Timed}
		return nil
	})
	return handle, err
}

// withEvent is with for an event.
func (d *Device) withEvent(handle backend.Event, f func(*event) error) func() error {
	return func() error {
		e, err := lookup(d.events, handle, "an event")
		if err != nil {
			return err
		}
		return f(e)
	}
}

func (d *Device) DestroyEvent(handle backend.Event) error {
	return d.release(d.withEvent(handle, func(*event) error {
		delete(d.events, handle)
		return nil
	}))
}

// withBoth is with for an event and a stream.
func (d *Device) withBoth(e backend.Event, s backend.Stream, f func(*event, *stream)) func() error {
	return d.withEvent(e, func(e *event) error {
		s, err := d.stream(s)
		if err == nil {
			f(e, s)
		}
		return err
	})
}

func (d *Device) Record(handle backend.Event, on backend.Stream) error {
	return d.call(d.withBoth(handle, on, func(e *event, s *stream) {
		if e.timed {
			s.submit(&work{what: "an event", run: func() ([]access, *backend.Error) {
				e.at = time.Now()
				return nil, nil
			}})
		}
		e.mark = s.mark()
	}))
}

func (d *Device) Wait(on backend.Stream, handle backend.Event) error {
	return d.call(d.withBoth(handle, on, func(e *event, s *stream) { s.wait(e.mark) }))
}

func (d *Device) SyncEvent(handle backend.Event, w backend.Waiter) error {
	return d.release(d.withEvent(handle, func(e *event) error { return d.await(e.mark, w) }))
}

func (d *Device) EventDone(handle backend.Event, w backend.Waiter) (done bool, err error) {
	err = d.release(d.withEvent(handle, func(e *event) (err error) {
		done, err = d.query(e.mark, w)
		return err
	}))
	return done, err
}

func (d *Device) Elapsed(start, end backend.Event) (elapsed time.Duration, err error) {
	err = d.call(d.withEvent(start, func(from *event) error {
		to, err := lookup(d.events, end, "an event")
		if err == nil {
			elapsed = to.at.Sub(from.at)
		}
		return err
	}))
	return elapsed, err
}

func errIPC() error { return needsGPU("sharing with another process") }

func (d *Device) ExportEvent(backend.Event) (backend.IPCHandle, error) {
	return backend.IPCHandle{}, errIPC()
}
func (d *Device) ImportEvent(backend.IPCHandle) (backend.Event, error) { return 0, errIPC() }
