package core

import (
	"cmp"
	"context"
	"sync"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Lease makes windows unusable before their allocation is freed. The zero Lease is running; a nil one never ends.
type Lease struct {
	// Within, if not nil, is a lease whose end is this one's too.
	Within *Lease

	mu    sync.Mutex
	ended error
	calls int           // those that hold it
	idle  chan struct{} // closed when the lease has ended and no call holds it; nil until somebody waits for that
}

// End makes later uses fail, saying why. The calls that got in first go on.
func (l *Lease) End(why string) {
	if l == nil {
		return
	}
	l.mu.Lock()
	l.ended = errs.New(errs.Freed, "this slice of a Mirror ended when %s; ask the Mirror for a new one", why)
	l.mu.Unlock()
}

// Wait returns once the calls that got in before End have enqueued their work, or ctx ends.
func (l *Lease) Wait(ctx context.Context) error {
	l.mu.Lock()
	if l.calls == 0 {
		l.mu.Unlock()
		return nil
	}
	if l.idle == nil {
		l.idle = make(chan struct{})
	}
	idle := l.idle
	l.mu.Unlock()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return errs.In("waiting for a call that uses a slice of the Mirror", ctx.Err())
	}
}

func (l *Lease) check() error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.ended, l.Within.check())
}

func (l *Lease) hold() error {
	if err := l.Within.check(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended == nil {
		l.calls++
	}
	return l.ended
}

func (l *Lease) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.calls--; l.calls == 0 && l.idle != nil {
		close(l.idle)
	}
}
