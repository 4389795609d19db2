package nccl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
)

// This file holds the rules for the stream of a Device.Run: errors stick to it, its
// context ends the waits, and a call that it skips aborts the communicator.

// whyStopped returns the reason that s skips all calls, if it is the stream of a Run and does so.
func whyStopped(s *core.Stream) error {
	if !s.InRun() {
		return nil
	}
	return cmp.Or(s.Err(), s.Context().Err())
}

// abortSkipped aborts c after a skipped call. The other ranks would wait for that call, or match it with a later one.
func (c *Comm) abortSkipped(why error) {
	if c.valid() {
		c.link.Abort(fmt.Errorf("a call was skipped, since its Run had failed: %w", why))
	}
}

// result is how a call of c on s returns err.
func (c *Comm) result(s *driver.Stream, call string, err error) error {
	if err == nil {
		return nil
	}
	if why := whyStopped((*core.Stream)(s)); why != nil {
		c.abortSkipped(why)
	}
	return core.Result((*core.Stream)(s), call, err)
}

// whyStopped returns the reason that one of the batch's streams skips all calls, if one does.
func (b *batch) whyStopped() error {
	for i := range b.held {
		if why := whyStopped(b.held[i].stream); why != nil {
			return why
		}
	}
	return nil
}

// stick gives the failure of a group to the streams of its calls, since those have returned nil.
// It returns result, or else the error that has stuck if that reports the same cause.
func (b *batch) stick(call string, cause, result error) error {
	for i := range b.held {
		// Run reports an error once if its function returns the very one that has stuck.
		if s := b.held[i].stream; s.InRun() {
			if stuck := core.Result(s, call, cause); errors.Is(stuck, cause) {
				result = stuck
			}
		}
	}
	return result
}

// A runContext is a call's context that also ends with that of a Run.
type runContext struct {
	context.Context
	run context.Context
}

// endsSeparately reports whether the Run of s, if any, can end while ctx does not.
func endsSeparately(ctx context.Context, s *core.Stream) bool {
	done := s.Context().Done()
	return done != nil && done != ctx.Done()
}

// withRun returns a context that ends when ctx does, or the Run of s. The caller must call stop.
func withRun(ctx context.Context, s *core.Stream) (_ context.Context, stop func()) {
	run := s.Context()
	ctx, cancel := context.WithCancelCause(ctx)
	unlink := context.AfterFunc(run, func() { cancel(run.Err()) })
	return runContext{ctx, run}, func() {
		unlink()
		cancel(nil)
	}
}

// Err prefers the Run's error, which may be a deadline's.
func (c runContext) Err() error { return cmp.Or(c.run.Err(), c.Context.Err()) }

func (c runContext) Deadline() (time.Time, bool) {
	own, hasOwn := c.Context.Deadline()
	if run, hasRun := c.run.Deadline(); hasRun && (!hasOwn || run.Before(own)) {
		return run, true
	}
	return own, hasOwn
}
