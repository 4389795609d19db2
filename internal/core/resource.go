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

	mu        sync.Mutex
	waiters   int // goroutines that wait for the users' events, which must not be recycled meanwhile
	users     []user
	inline    [2]user         // backs users in the usual case
	userIndex map[*stream]int // nil while there are few
	pruneAt   int
	ready     backend.Event // what a stream must wait for before its first use
	isReady   bool          // that is known to have happened

	watch atomic.Pointer[watch] // nil unless work on the memory may report bad input

	disposed, ended atomic.Bool // dispose has returned; finish has been called
	finished        sync.WaitGroup

	// These belong to the registry.
	listedIn   *registry
	listing    listing
	kept       atomic.Bool // for good, whatever owned says
	prev, next *resource
	owned      weak.Pointer[gcSentinel] // zero if the collector does not watch the owner; nil once it has collected that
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
		_ = r.runDispose() // the closer has returned; a fault will show in the next call
	}
}

func (r *resource) close() (wasOpen bool, err error) {
	before := r.status.Or(closedBit)
	if before == 0 {
		err = r.runDispose()
	}
	return before&closedBit == 0, err
}

func (r *resource) runDispose() error {
	defer r.disposed.Store(true)
	return r.dispose(r)
}

// collected reports whether the garbage collector has found the resource's owner unreachable.
func (r *resource) collected() bool {
	return r.owned != (weak.Pointer[gcSentinel]{}) && r.owned.Value() == nil && !r.kept.Load()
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
	r.users, r.inline, r.userIndex = nil, [2]user{}, nil
	r.latest.Store(nil)
	r.watch.Load().addRefs(-1)
	if r.listedIn != nil {
		r.listedIn.remove(r)
	}
	r.ended.Store(true)
	r.finished.Done()
}
