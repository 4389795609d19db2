package nccl

import (
	"cmp"
	"context"
	"sync"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// Group enqueues, as one operation, the calls that f makes with the context that it is given or one derived from that.
// They may be on several communicators and come from any goroutine, and they make progress together: that is how
// a rank both sends and receives, and how one goroutine drives several ranks. A Group within a Group is part of it.
//
// Each call is checked at once, and holds its memory, stream and communicator until the group ends.
// It is enqueued when f returns, and so behind any other work that f gives to its stream. No call may write
// what another uses. If f fails or a call is refused, nothing is enqueued.
// The error of a Group sticks to each stream of a [driver.Device.Run] that it has a call on.
func Group(ctx context.Context, f func(ctx context.Context) error) error {
	const call = "nccl.Group"
	switch {
	case ctx == nil:
		return errs.In(call, errNilContext)
	case f == nil:
		return errs.New(errs.Argument, "%s: the function is nil", call)
	}
	if outer := groupOf(ctx); outer != nil {
		return outer.recordFailure(f(ctx))
	}
	b := newBatch()
	defer b.release()
	g := &group{Context: ctx, batch: b}
	defer g.end() //nolint:errcheck // for when f panics
	cause := f(g)
	err := cause // f's own error is returned as it is
	if cause == nil {
		if cause = g.submit(ctx, b); cause == nil {
			return nil
		}
		err = errs.In(call, cause)
	}
	_ = g.end() // no goroutine adds to b from here on; err is what counts
	if why := cmp.Or(g.skipped, b.whyStopped()); why != nil {
		for i := range b.held {
			b.held[i].comm.abortSkipped(why)
		}
	}
	return b.stick(call, cause, err)
}

// submit ends the group and enqueues b, which holds its calls.
func (g *group) submit(ctx context.Context, b *batch) error {
	if err := cmp.Or(g.end(), b.whyStopped()); err != nil {
		return errs.In("nothing was enqueued, since a part failed", err)
	}
	for i := range b.held {
		if err := b.held[i].Resume(); err != nil {
			return err
		}
	}
	return b.submit(ctx)
}

// A group is the context of Group's function. NCCL ties a group to a thread, so the calls are only
// collected here, and made together at the end.
type group struct {
	context.Context

	mu      sync.Mutex
	batch   *batch // nil once the group has ended
	failure error
	skipped error // why the stream of a Run skipped one of the calls, if it did
}

type groupKey struct{}

func (g *group) Value(key any) any {
	if key == (groupKey{}) {
		return g
	}
	return g.Context.Value(key)
}

func groupOf(ctx context.Context) *group {
	g, _ := ctx.Value(groupKey{}).(*group)
	return g
}

func (g *group) add(ctx context.Context, c *Comm, s *driver.Stream, r *request) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.batch == nil {
		return cmp.Or(ctx.Err(), errs.New(errs.Closed, "the context is that of a Group that has ended"))
	}
	err := ctx.Err()
	if err == nil {
		err = g.batch.add(c, s, r)
	}
	if err != nil {
		g.failure, g.skipped = cmp.Or(g.failure, err), cmp.Or(g.skipped, whyStopped((*core.Stream)(s)))
		return err
	}
	g.batch.held[len(g.batch.held)-1].Pause()
	return nil
}

// recordFailure makes the group fail if err is not nil, even if the program ignores it, and returns err.
func (g *group) recordFailure(err error) error {
	if err != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.failure = cmp.Or(g.failure, err)
	}
	return err
}

// end refuses further calls, and returns the first failure.
func (g *group) end() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.batch = nil
	return g.failure
}

// checkUngrouped refuses the context of a call that needs its work enqueued before it returns.
func checkUngrouped(ctx context.Context) error {
	switch {
	case ctx == nil:
		return errNilContext
	case groupOf(ctx) != nil:
		return errs.New(errs.Unsupported, "it cannot be part of a Group, and the context is a Group's")
	}
	return nil
}

// checkWait is checkUngrouped, and also refuses a context that has ended.
func checkWait(ctx context.Context) error {
	if err := checkUngrouped(ctx); err != nil {
		return err
	}
	return ctx.Err()
}
