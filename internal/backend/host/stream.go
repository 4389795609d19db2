package host

import (
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

func (d *Device) newStream(name string) *stream {
	s := &stream{dev: d, name: name + " of " + d.name}
	s.progress.L = &d.mu
	return s
}

// NewStream ignores the priority, which is only ever a hint.
func (d *Device) NewStream(int) (handle backend.Stream, err error) {
	err = d.call(func() error {
		handle = backend.Stream(newHandle())
		d.streams[handle] = d.newStream(fmt.Sprintf("stream %#x", handle))
		return nil
	})
	return handle, err
}

func (d *Device) stream(handle backend.Stream) (*stream, error) {
	const legacy = 1
	if handle <= legacy {
		if d.null == nil {
			d.null = d.newStream("the null stream")
		}
		return d.null, nil
	}
	s, err := lookup(d.streams, handle, "a stream")
	if err == nil && s.dev != d {
		return nil, errs.New(errs.WrongDevice, "the stream belongs to %s, not to %s", s.dev.name, d.name)
	}
	return s, err
}

// with turns f into a function for call or release that first finds the stream.
func (d *Device) with(handle backend.Stream, f func(*stream) error) func() error {
	return func() error {
		s, err := d.stream(handle)
		if err != nil {
			return err
		}
		return f(s)
	}
}

func (d *Device) CheckStream(handle backend.Stream) error {
	return d.call(d.with(handle, func(*stream) error { return nil }))
}

func (d *Device) DestroyStream(handle backend.Stream) error {
	return d.release(d.with(handle, func(*stream) error {
		delete(d.streams, handle)
		return nil
	}))
}

func (d *Device) SyncStream(handle backend.Stream, w backend.Waiter) error {
	return d.release(d.with(handle, func(s *stream) error { return d.await(s.mark(), w) }))
}

func (d *Device) StreamDone(handle backend.Stream, w backend.Waiter) (done bool, err error) {
	err = d.release(d.with(handle, func(s *stream) (err error) {
		done, err = d.query(s.mark(), w)
		return err
	}))
	return done, err
}

// query reports whether the work before m has ended. If not, it starts that work for a waiter who will ask again.
func (d *Device) query(m mark, w backend.Waiter) (bool, error) {
	err := d.checkCall(w)
	switch {
	case err != nil:
		return false, err
	case w == backend.Bookkeeping:
		return m.done() && m.fault() == nil && (!d.strict || m.tick <= m.stream.observed), nil
	case m.done():
		return true, d.afterWait(m, w)
	case w != backend.Probe:
		m.stream.startUntil(m.tick)
	}
	return false, nil
}

// await blocks until the work before m has ended.
func (d *Device) await(m mark, w backend.Waiter) error {
	if err := d.checkCall(w); err != nil {
		return err
	}
	m.stream.runUntil(m.tick)
	return d.afterWait(m, w)
}

// afterWait tells a waiter that the work before m has ended, and what went wrong in it.
func (d *Device) afterWait(m mark, w backend.Waiter) error {
	if w == backend.BackgroundThenNotify {
		d.observe(m)
	}
	if w != backend.Program {
		return d.stickyFault(w)
	}
	if d.strict {
		d.flush(mayRace) // or the result could be wrong now, and the race be reported only later
		d.observe(m)
	} else if err := m.fault(); err != nil {
		m.stream.unreported = slices.DeleteFunc(m.stream.unreported, func(f unreportedFault) bool { return f.tick <= m.tick })
		return err
	}
	return d.stickyFault(w)
}

func (d *Device) HostFunc(handle backend.Stream, f func()) error {
	return d.call(d.with(handle, func(s *stream) error {
		s.enqueue(&task{call: f})
		return nil
	}))
}

// Run implements backend.GoRunner.
func (d *Device) Run(handle backend.Stream, f func()) error {
	return d.call(d.with(handle, func(s *stream) error {
		s.submit(&work{what: "Go code", run: func() ([]access, *backend.Error) {
			f()
			return nil, nil
		}})
		return nil
	}))
}
