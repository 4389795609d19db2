package nccl

import (
	"cmp"
	"context"
	"sync"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// Group enqueues, as one operation, the calls that f makes with the context that it is given or one derived from that.
// They may be on several communicators and come from any goroutine, and they make progress together: that is how
// a rank both sends and receives, and how one goroutine drives several ranks. A Group within a Group is part of it.
//
// Each call is checked at once, and holds its memory, stream and communicator until the group ends.
// It is enqueued when f returns, and so behind any other work that f gives to its stream. No call may write
// what another uses. If f fails or a call is refused, nothing is enqueued.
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
	defer g.end() //nolint:errcheck // for when f fails or panics
	if err := f(g); err != nil {
		return err
	}
	if err := g.end(); err != nil {
		return errs.In(call+": nothing was enqueued, since a part failed", err)
	}
	for i := range b.held {
		if err := b.held[i].Resume(); err != nil {
			return errs.In(call, err)
		}
	}
	return errs.In(call, b.submit(ctx))
}

// A group is the context of Group's function. NCCL ties a group to a thread, so the calls are only
// collected here, and made together at the end.
type group struct {
	context.Context

	mu      sync.Mutex
	batch   *batch // nil once the group has ended
	failure error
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
	err := ctx.Err()
	if err == nil {
		err = g.hold(c, s, r)
	}
	return g.recordFailure(err)
}

func (g *group) hold(c *Comm, s *driver.Stream, r *request) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	b := g.batch
	if b == nil {
		return errs.New(errs.Closed, "the context is that of a Group that has ended")
	}
	if err := b.add(c, s, r); err != nil {
		return err
	}
	b.held[len(b.held)-1].Pause()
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
