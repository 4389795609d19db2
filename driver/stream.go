package driver

import (
	"context"
	"fmt"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Stream is a queue of work on one device. Its work runs in order, in the background.
type Stream core.Stream

func (s *Stream) core() *core.Stream { return (*core.Stream)(s) }

// result is how a call on s returns err.
func (s *Stream) result(call string, err error) error { return core.Result(s.core(), call, err) }

// A StreamOption changes how [Device.NewStream] makes a stream.
type StreamOption func(*streamOptions)

type streamOptions struct{ priority int }

// Priority lets the stream's kernels start before those of streams with a lower one.
// The default is 0, the lowest; a level that the device lacks counts as the nearest that it has.
func Priority(level int) StreamOption { return func(o *streamOptions) { o.priority = level } }

// NewStream makes a stream whose work may overlap that of all others.
func (d *Device) NewStream(opts ...StreamOption) (*Stream, error) {
	var o streamOptions
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	s, err := d.core().NewStream(o.priority)
	return (*Stream)(s), errs.In("driver.NewStream", err)
}

// Device returns the device that the stream runs on.
func (s *Stream) Device() *Device { return (*Device)(s.core().Device()) }

// String gives the stream's handle, by which the emulator's reports know it, and its device.
func (s *Stream) String() string { return fmt.Sprintf("stream %#x of %v", s.Handle(), s.Device()) }

// Sync waits until the work enqueued so far has ended, and reports what went wrong in it, whichever goroutine enqueued it.
func (s *Stream) Sync() error { return s.result("Stream.Sync", s.core().Sync(context.Background())) }

// SyncContext is Sync, but returns ctx's error once ctx ends. That ends the wait, not the work.
func (s *Stream) SyncContext(ctx context.Context) error {
	return s.result("Stream.SyncContext", s.core().Sync(ctx))
}

// Wait makes the work that is enqueued from now on wait for e, which may be from any device.
// It blocks only if one device is a GPU and the other is not.
func (s *Stream) Wait(e *Event) error { return s.result("Stream.Wait", s.core().Wait(e.core())) }

// HostFunc enqueues a call of f, on another goroutine. Later work on the stream waits until f returns.
//
// As CUDA requires, f must not call purecuda or any other CUDA library, nor wait for a goroutine that does.
// It is never called after a fault, so a goroutine that waits for it should also watch the stream.
//
// A panic in f is recovered, and is reported as a kernel's is: see [ErrPanic]. If f ends its goroutine,
// as a test's Fatal does, that counts as a return. A GPU runs the host functions of all its streams one at a time.
func (s *Stream) HostFunc(f func()) error { return s.result("Stream.HostFunc", s.core().HostFunc(f)) }

// Close releases the stream without waiting. The work that is enqueued still runs.
func (s *Stream) Close() error { return errs.In("Stream.Close", s.core().Close()) }
