package core

import (
	"cmp"
	"sync"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Lease makes windows unusable before their allocation is freed. The zero Lease is running; a nil one never ends.
type Lease struct {
	// Within, if not nil, is a lease whose end is this one's too.
	Within *Lease

	mu    sync.Mutex
	ended error
	calls sync.WaitGroup
}

// End makes later uses fail, saying why. It returns once the calls that got in first have enqueued their work.
func (l *Lease) End(why string) {
	if l != nil {
		l.Cancel(why)
		l.calls.Wait()
	}
}

// Cancel is End without the wait, for memory whose contents no longer matter.
func (l *Lease) Cancel(why string) {
	if l == nil {
		return
	}
	l.mu.Lock()
	l.ended = errs.New(errs.Freed, "this slice of a Mirror ended when %s; ask the Mirror for a new one", why)
	l.mu.Unlock()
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
		l.calls.Add(1)
	}
	return l.ended
}

func (l *Lease) release() { l.calls.Done() }
