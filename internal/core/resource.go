package core

import (
	"sync"
	"sync/atomic"
	"weak"

	"github.com/purecuda/purecuda/internal/backend"
)

// A resource is something that must be given back once it is closed and the work that uses it has ended.
type resource struct {
	dev *Device
	// dispose runs once, when the resource is closed and no call holds it.
	// It, or a goroutine that it starts, calls finish.
	dispose func(*resource) error
	// eventPerUse says that every use records an event, so that the host can wait for those uses alone.
	eventPerUse bool
	// permanent says that the resource is never closed, so that its uses need no tracking.
	permanent bool

	addr    uint64 // of memory
	charged int    // bytes counted as in use
	stream  *stream

	status atomic.Int64           // oneHold for each hold, plus closedBit
	latest atomic.Pointer[stream] // the user that joined last, whose further uses need no lock

	mu      sync.Mutex
	waiters int // goroutines that wait for the users' events, which must not be recycled meanwhile
	users   []user
	inline  [2]user       // backs users in the usual case
	ready   backend.Event // what a stream must wait for before its first use

	finished sync.WaitGroup

	// These belong to the registry.
	listed     bool
	kept       atomic.Bool // for good, whatever owned says
	prev, next *resource
	owned      weak.Pointer[gcSentinel] // nil once the owner has been collected
}

const closedBit, oneHold = 1, 2

func (r *resource) hold() bool {
	for {
		status := r.status.Load()
		if status&closedBit != 0 {
			return false
		}
		if r.status.CompareAndSwap(status, status+oneHold) {
			return true
		}
	}
}

// retain adds a hold to one that the caller has.
func (r *resource) retain() { r.status.Add(oneHold) }

func (r *resource) release() {
	if r.status.Add(-oneHold) == closedBit {
		_ = r.dispose(r) // the closer has returned; a fault will show in the next call
	}
}

func (r *resource) close() (wasOpen bool, err error) {
	before := r.status.Or(closedBit)
	if before == 0 {
		err = r.dispose(r)
	}
	return before&closedBit == 0, err
}

// state reports whether the resource is closed, and whether its disposal has begun.
func (r *resource) state() (closed, disposing bool) {
	status := r.status.Load()
	return status&closedBit != 0, status == closedBit
}

// finish ends a disposal.
func (r *resource) finish() {
	r.dev.recycle(r.ready)
	for _, u := range r.users {
		u.st.dev.recycle(u.event)
	}
	r.users, r.inline = nil, [2]user{}
	r.latest.Store(nil)
	r.dev.budget.refund(r.charged)
	r.dev.registry.remove(r)
	r.finished.Done()
}

// disposeInBackground returns a dispose function for what cannot be given back in stream order:
// a goroutine waits for the users and then calls giveBack, which may block.
func disposeInBackground(w backend.Waiter, giveBack func() error) func(*resource) error {
	return func(r *resource) error {
		go func() {
			defer r.finish()
			if !r.waitUsersIdle(w) {
				return // leaking is better than reuse under running work
			}
			r.dev.blocking.Lock()
			defer r.dev.blocking.Unlock()
			_ = giveBack() // nobody is left to tell; a fault will show in the next call
		}()
		return nil
	}
}
