package core

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Stream is the program's handle on a queue of work.
type Stream struct {
	owner
	st    *stream
	steps *call // not nil if the handle is for the steps of a call: see Begin
	err   error // why the device could not start
}

// A stream outlives its Stream for as long as a resource lists it as a user.
type stream struct {
	resource
	handle   backend.Stream
	borrowed bool
	capture  *recording // not nil while it records a graph

	ctx       context.Context // ends the host's waits for it
	request   *request        // not nil if it is the stream of a Run
	foreign   foreignCapture  // of a borrowed stream
	standsFor *stream         // not nil if it takes that borrowed stream's work during a capture: see foreignCapture

	life      sync.RWMutex // held to use handle without a hold on the stream
	destroyed bool
	last      backend.Event // follows all the work of a destroyed stream; zero if that has ended

	completions completionQueue
	log         atomic.Pointer[errorLog] // nil until it is given work that may report an error
	staged      atomic.Pointer[backlog]  // nil until it has taken a staging buffer
	batch       uploadBatch
	pending     pendingSet
	scratch     Scratch
	workspace   Scratch
}

var (
	errNilStream    = errs.New(errs.Argument, "the stream is nil or was not made by a Device")
	errStreamClosed = errs.New(errs.Closed, "the stream is closed")
)

// NewStream makes a stream. A higher priority runs sooner.
func (d *Device) NewStream(priority int) (*Stream, error) {
	if err := d.Start(); err != nil {
		return nil, err
	}
	return d.newStream(context.Background(), priority, description{noun: "a stream"})
}

func (d *Device) newStream(ctx context.Context, priority int, what description) (*Stream, error) {
	handle, err := d.be.NewStream(priority)
	if err != nil {
		return nil, err
	}
	return d.adoptStream(&stream{handle: handle, ctx: ctx}, what), nil
}

// BorrowStream wraps another library's stream, which Close leaves alone.
func (d *Device) BorrowStream(handle uintptr) (*Stream, error) {
	if err := d.Start(); err != nil {
		return nil, err
	}
	if err := d.be.CheckStream(backend.Stream(handle)); err != nil {
		return nil, err
	}
	return d.adoptStream(&stream{handle: backend.Stream(handle), borrowed: true, ctx: context.Background()}, description{noun: "a borrowed stream"}), nil
}

func (d *Device) adoptStream(st *stream, what description) *Stream {
	st.dev, st.stream, st.dispose = d, st, destroyStream
	s := &Stream{st: st}
	s.adopt(&st.resource, what)
	d.streams.add(&s.owner)
	return s
}

// WithStream runs f with a stream that nothing else uses.
func (d *Device) WithStream(f func(*Stream) error) error {
	return d.withStream(context.Background(), f)
}

func (d *Device) withStream(ctx context.Context, f func(*Stream) error) error {
	if err := d.Start(); err != nil {
		return err
	}
	s, err := d.newStream(ctx, 0, untracked)
	if err != nil {
		return err
	}
	err = f(s)
	return cmp.Or(err, s.Close())
}

func destroyStream(r *resource) error {
	defer r.finish()
	st := r.stream
	defer st.closeErrorLog()
	st.freeScratch()
	st.closeBatch(false)
	if st.borrowed || st.capture != nil { // a recording ends its capture first
		return nil
	}
	err := st.destroy()
	st.afterWork(backend.Probe, func(bool) {}) // the poller keeps listing it, so that Device.idle sees its remaining work
	return err
}

func (st *stream) destroy() error {
	be := st.dev.be
	st.life.Lock()
	defer st.life.Unlock()
	st.destroyed = true
	last, err := st.record()
	if err != nil {
		return cmp.Or(err, st.waitIdle(backend.Program), be.DestroyStream(st.handle)) // later work counts on this wait
	}
	st.last = last
	// The device may list st, so a cleanup that referred to it would keep both for ever.
	dev := weak.Make(st.dev)
	runtime.AddCleanup(st, func(e backend.Event) {
		if d := dev.Value(); d != nil {
			d.recycle(e)
		}
	}, last)
	return be.DestroyStream(st.handle)
}

// Close releases the stream. Its work goes on.
func (s *Stream) Close() error {
	if err := s.valid(); err != nil {
		return err
	}
	if s.st.permanent {
		return errs.New(errs.Argument, "the device's own stream cannot be closed")
	}
	if err := s.st.refuseInCapture("closing the stream"); err != nil {
		return err
	}
	wasOpen, err := s.close()
	if !wasOpen {
		return errStreamClosed
	}
	return err
}

func (s *Stream) valid() error {
	switch {
	case s != nil && s.st != nil:
		return nil
	case s != nil && s.err != nil:
		return s.err
	}
	return errNilStream
}

// enter holds the stream open until leave.
func (s *Stream) enter() (*stream, error) {
	if err := s.valid(); err != nil {
		return nil, err
	}
	st := s.st
	switch {
	case st.permanent:
	case s.steps != nil:
		st.base().retain()
	case !s.hold():
		return nil, errStreamClosed
	case st.request != nil || st.borrowed:
		return st.enterSpecial()
	}
	return st, nil
}

// enterSpecial ends enter for a borrowed stream, which may be capturing, and for a Run's, which may refuse work.
func (st *stream) enterSpecial() (current *stream, err error) {
	if st.borrowed {
		current, err = st.current()
	} else {
		current, err = st, cmp.Or(st.request.err(), st.ctx.Err())
	}
	if err != nil {
		st.release()
		return nil, err
	}
	return current, nil
}

// enterNotCapturing is enter for what a graph cannot record.
func (s *Stream) enterNotCapturing(what string) (*stream, error) {
	st, err := s.enter()
	if err != nil {
		return nil, err
	}
	if err := st.refuseInCapture(what); err != nil {
		st.leave()
		return nil, err
	}
	return st, nil
}

func (st *stream) leave() {
	if !st.permanent {
		st.base().release()
	}
}

func (st *stream) refuseInCapture(what string) error {
	if st.capture == nil {
		return nil
	}
	return errs.New(errs.Unsupported, "%s cannot be part of a graph, and this stream records one", what)
}

// Check reports whether the stream takes work.
func (s *Stream) Check() error {
	st, err := s.enter()
	if err == nil {
		st.leave()
	}
	return err
}

// CheckNotCapturing is Check for what, which a graph cannot record.
func (s *Stream) CheckNotCapturing(what string) error {
	st, err := s.enterNotCapturing(what)
	if err == nil {
		st.leave()
	}
	return err
}

// Device returns the stream's device, or nil.
func (s *Stream) Device() *Device {
	if s.valid() != nil {
		return nil
	}
	return s.st.dev
}

// Capturing reports whether the stream records a graph.
func (s *Stream) Capturing() bool { return s.recording() != nil }

func (s *Stream) recording() *recording {
	switch {
	case s.valid() != nil:
		return nil
	case s.st.borrowed && s.steps == nil:
		if st, err := s.enter(); err == nil {
			defer st.leave()
			return st.capture
		}
	}
	return s.st.capture
}

// Handle returns the back end's handle, or 0 if the stream is closed.
func (s *Stream) Handle() backend.Stream {
	if s.valid() != nil {
		return 0
	}
	if closed, _ := s.st.state(); closed && s.steps == nil {
		return 0
	}
	return s.st.handle
}

// Sync waits for the stream's work, and returns the errors that it reported.
func (s *Stream) Sync(ctx context.Context) error {
	st, err := s.enterNotCapturing("waiting on the host")
	if err != nil {
		return err
	}
	defer st.leave()
	ticket := now()
	if err := st.sync(either(ctx, st.ctx), backend.Program); err != nil {
		return err
	}
	return st.errorsForSync(ticket)
}

func (st *stream) sync(ctx context.Context, w backend.Waiter) error {
	if ctx != nil && ctx.Done() == nil {
		return st.dev.be.SyncStream(st.handle, w)
	}
	return st.withEndEvent(func(dev *Device, e backend.Event) error { return dev.waitEvent(ctx, e, w) })
}

// HostFunc runs f on another goroutine when the stream reaches this point.
func (s *Stream) HostFunc(f func()) error {
	if f == nil {
		return errNilFunction
	}
	st, err := s.enterNotCapturing("a host function")
	if err != nil {
		return err
	}
	defer st.leave()
	log, launched := st.errorLog(), tick()
	return st.dev.be.HostFunc(st.handle, func() {
		defer func() {
			if value := recover(); value != nil {
				err := errs.New(errs.Panic, "a host function panicked: %v\n\n%s", value, debug.Stack())
				log.add(&loggedError{err: err, launched: launched, panics: true})
			}
		}()
		f()
	})
}

// record returns a pooled event that follows the stream's work so far.
func (st *stream) record() (backend.Event, error) {
	e, err := st.dev.takeEvent()
	if err != nil {
		return 0, err
	}
	if err := st.dev.be.Record(e, st.handle); err != nil {
		st.dev.recycle(e)
		return 0, err
	}
	return e, nil
}

// withEndEvent calls visit with an event that follows the work of the stream, open or closed,
// unless that is known to have ended.
func (st *stream) withEndEvent(visit func(*Device, backend.Event) error) error {
	st.life.RLock()
	if st.destroyed {
		st.life.RUnlock()
		defer runtime.KeepAlive(st)
		if st.last == 0 {
			return nil
		}
		return visit(st.dev, st.last)
	}
	e, err := st.record()
	st.life.RUnlock()
	if err != nil {
		return err
	}
	defer st.dev.recycle(e)
	return visit(st.dev, e)
}

// wait makes the stream wait for an event of dev. Between families only the host can do the waiting.
func (st *stream) wait(dev *Device, e backend.Event) error {
	if !dev.sameFamily(st.dev) {
		return dev.waitEvent(st.ctx, e, backend.Program)
	}
	return st.dev.be.Wait(st.handle, e)
}
