package core

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A request is the extra state of a stream that belongs to a Run.
type request struct {
	first    atomic.Pointer[error] // the error that has stuck
	returned atomic.Bool           // Run's function has returned
	drained  chan struct{}         // closed once it has returned, no call holds the stream, and made is freed

	mu   sync.Mutex
	made []*Alloc // by the Make functions
}

var errNilFunction = errs.New(errs.Argument, "the function is nil")

// Run calls f with a stream of its own, and waits for that stream's work. Errors other than f's start with the name call.
// ended, if not nil, is called once the work has ended, which may be after Run has returned.
func (d *Device) Run(ctx context.Context, call string, f func(*Stream) error, ended func()) error {
	if ended == nil {
		ended = func() {}
	}
	s, err := d.beginRequest(ctx, f)
	if err != nil {
		ended()
		return errs.In(call, err)
	}
	st, finished := s.st, false
	defer func() { // also if f panics or ends its goroutine
		if !finished {
			st.abandon(ended)
		}
	}()
	err = st.callFunction(s, f)
	waitErr := st.waitForRequest()
	if waitErr == nil {
		waitErr = st.errorsForSync(now()) // after the wait, which covers calls that began on other goroutines
		finished = true
		st.retire(true)
		ended()
	}
	switch stuck := st.request.err(); {
	case stuck == nil || errors.Is(err, stuck):
	case err == nil:
		err = stuck
	default:
		err = errors.Join(stuck, err)
	}
	return cmp.Or(err, errs.In(call, waitErr))
}

func (d *Device) beginRequest(ctx context.Context, f func(*Stream) error) (*Stream, error) {
	switch err := d.Start(); {
	case err != nil:
		return nil, err
	case ctx == nil:
		return nil, errNilContext
	case f == nil:
		return nil, errNilFunction
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	handle, err := d.spareStreams.take(d)
	if err != nil {
		return nil, err
	}
	// The handle is reused, but the stream is new: memory that outlives the Run must not wait for later ones.
	all := &struct {
		s  Stream
		st stream
		r  request
	}{}
	st := &all.st
	st.handle, st.ctx, st.request, all.r.drained = handle, ctx, &all.r, make(chan struct{})
	st.dev, st.stream, st.dispose = d, st, freeMade
	st.finished.Add(1)
	all.s.st, all.s.r = st, &st.resource
	d.streams.add(&all.s.owner)
	return &all.s, nil
}

func (st *stream) callFunction(s *Stream, f func(*Stream) error) error {
	st.retain() // f may close the stream, which must not free what it made
	defer func() {
		st.request.returned.Store(true)
		_, _ = st.close() // freeMade cannot fail
		st.release()
	}()
	return f(s)
}

func freeMade(r *resource) error {
	q := r.stream.request
	for _, a := range q.made {
		r.dev.budget.made.Add(-int64(a.r.charged))
		_ = a.Free() // a fault shows in the wait that follows
	}
	q.made = nil
	r.stream.freeScratch()
	close(q.drained)
	return nil
}

// waitForRequest waits for the calls that other goroutines may still be making on the stream, and then for its work.
func (st *stream) waitForRequest() error {
	if _, disposing := st.state(); disposing {
		<-st.request.drained
	} else {
		select {
		case <-st.request.drained:
		case <-st.ctx.Done():
			return st.ctx.Err()
		}
	}
	if st.ctx.Done() == nil {
		return st.dev.be.SyncStream(st.handle, backend.Program)
	}
	return backend.Poll(st.ctx, func() (bool, error) { return st.dev.be.StreamDone(st.handle, backend.Program) })
}

// retire ends a request whose work has ended, and keeps the handle for another or destroys it.
func (st *stream) retire(reuse bool) {
	st.life.Lock()
	st.destroyed = true
	st.life.Unlock()
	st.closeBatch(true)
	st.closeErrorLog()
	st.poll(backend.Probe)
	if reuse {
		st.dev.spareStreams.put(st.dev, st.handle)
	} else {
		_ = st.dev.be.DestroyStream(st.handle) // fails only after a fault
	}
	st.finish()
}

// abandon ends a request without waiting for it. The handle stays until the work has ended, since destroying
// a blocked stream can block, and so can making another in its place.
func (st *stream) abandon(ended func()) {
	end := func() {
		st.onCompletion(&completion{waiter: backend.BackgroundThenNotify, done: func(known bool) {
			go func() {
				defer ended()
				if known {
					st.retire(!st.dev.RunsGo()) // a stream of the CPU keeps a fault for whoever waits next
				} else {
					_ = destroyStream(&st.resource) // nobody is left to tell
				}
			}()
		}})
	}
	select {
	case <-st.request.drained:
		end()
	default:
		go func() {
			<-st.request.drained
			end()
		}()
	}
}

func (q *request) err() error {
	if first := q.first.Load(); first != nil {
		return *first
	}
	return nil
}

// Result is how every public call that takes a stream returns an error: under the call's name.
// On the stream of a Run the first error sticks, and is the result of all later calls.
func Result(s *Stream, call string, err error) error {
	if err == nil {
		return nil
	}
	return s.stick(errs.In(call, err))
}

func (s *Stream) stick(err error) error {
	if !s.InRun() {
		return err
	}
	first := err
	s.st.request.first.CompareAndSwap(nil, &first)
	return s.st.request.err()
}

// Err returns the error that has stuck to the stream of a Run. Otherwise it is nil unless s is closed or not valid.
func (s *Stream) Err() error {
	if err := s.valid(); err != nil {
		return err
	}
	if q := s.st.request; s.InRun() && q.err() != nil {
		return q.err()
	}
	if closed, _ := s.st.state(); closed {
		return errStreamClosed
	}
	return nil
}

// InRun reports whether s is the stream of a Run whose function has not returned.
func (s *Stream) InRun() bool {
	return s.valid() == nil && s.st.request != nil && !s.st.request.returned.Load()
}

// Context returns the context that ends the stream's waits: that of its Run, or the background.
func (s *Stream) Context() context.Context {
	if s.valid() != nil {
		return context.Background()
	}
	return s.st.ctx
}

// MakeSpan is Allocate for n elements that the stream's Run owns.
func MakeSpan[T any](s *Stream, n int, req Request) (x Span, err error) {
	if req.Size, err = elem.SizeOf[T](n); err != nil {
		return Span{}, err
	}
	a, err := allocateForRun(s, req)
	if err != nil {
		return Span{}, err
	}
	return Span{a.Window(), n}, nil
}

func allocateForRun(s *Stream, req Request) (*Alloc, error) {
	st, err := s.enter()
	if err != nil {
		return nil, err
	}
	defer st.leave()
	q := st.request
	if q == nil {
		return nil, errs.New(errs.Argument, "the stream is not that of a Run, so nothing would free the memory; use Alloc")
	}
	a, err := Allocate(s, req)
	if err != nil {
		return nil, err
	}
	st.dev.budget.made.Add(int64(a.r.charged))
	q.mu.Lock()
	defer q.mu.Unlock()
	q.made = append(q.made, a)
	return a, nil
}
