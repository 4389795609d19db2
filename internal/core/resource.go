package core

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/purecuda/purecuda/internal/backend"
)

// A resource is something that must be given back once it is closed and the work that uses it has ended.
type resource struct {
	dev *Device
	// dispose runs once, when the resource is closed and no call holds it.
	// It, or a goroutine that it starts, calls finish.
	dispose func(*resource) error
	// exact says that every use records an event, so that the host can wait for those uses alone.
	exact bool
	// permanent says that the resource is never closed, so that its uses need no tracking.
	permanent bool

	addr    uint64 // of memory
	charged int    // bytes counted as in use
	stream  *stream

	mu      sync.Mutex
	holds   int
	waiters int // goroutines that wait for the users' events, which must not be recycled meanwhile
	closed  bool
	users   []user
	inline  [2]user       // backs users in the usual case
	ready   backend.Event // what a stream must wait for before its first use

	cleanup  runtime.Cleanup
	finished sync.WaitGroup

	// These belong to the registry.
	listed     bool
	prev, next *resource
	owner      weak.Pointer[owner]
}

// An owner is the program's handle on a resource. When it is collected, the resource is closed.
type owner struct{ r *resource }

// adopt makes o the owner of r. what describes r in a leak report.
func (o *owner) adopt(r *resource, what description) {
	o.r = r
	r.users = r.inline[:0]
	r.finished.Add(1)
	r.cleanup = runtime.AddCleanup(o, forgotten, r)
	r.dev.ledger.add(r, what)
}

// makePermanent ties r to its device for good. A cleanup would keep that device from ever being collected.
func (r *resource) makePermanent() {
	r.permanent = true
	r.cleanup.Stop()
}

// forgotten only queues the work, since all of the process's cleanups share a few goroutines.
func forgotten(r *resource) {
	go r.close() //nolint:errcheck // nobody is left to tell
}

// close closes the resource for the program, and reports whether it was open.
func (o *owner) close() (wasOpen bool, err error) {
	wasOpen, err = o.r.close()
	if wasOpen {
		o.r.cleanup.Stop()
		o.r.dev.ledger.remove(o.r)
	}
	runtime.KeepAlive(o)
	return wasOpen, err
}

// hold keeps the resource from being disposed of until release, unless it is closed.
func (o *owner) hold() bool {
	ok := o.r.hold()
	runtime.KeepAlive(o)
	return ok
}

func (r *resource) hold() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		r.holds++
	}
	return !r.closed
}

// retain adds a hold to one that the caller has.
func (r *resource) retain() {
	r.mu.Lock()
	r.holds++
	r.mu.Unlock()
}

func (r *resource) release() {
	r.mu.Lock()
	r.holds--
	last := r.closed && r.holds == 0
	r.mu.Unlock()
	if last {
		_ = r.dispose(r) // the closer has returned; a fault will show in the next call
	}
}

func (r *resource) close() (wasOpen bool, err error) {
	r.mu.Lock()
	wasOpen = !r.closed
	r.closed = true
	last := wasOpen && r.holds == 0
	r.mu.Unlock()
	if last {
		err = r.dispose(r)
	}
	return wasOpen, err
}

// state reports whether the resource is closed, and whether its disposal has begun.
func (r *resource) state() (closed, disposing bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.closed, r.closed && r.holds == 0
}

// finish ends a disposal.
func (r *resource) finish() {
	r.dev.recycle(r.ready)
	for _, u := range r.users {
		u.st.dev.recycle(u.event)
	}
	r.users, r.inline = nil, [2]user{}
	r.dev.budget.refund(r.charged)
	r.dev.registry.remove(r)
	r.finished.Done()
}

// afterUse returns a dispose function for what cannot be given back in stream order:
// a goroutine waits for the users and then calls giveBack, which may block.
func afterUse(giveBack func() error) func(*resource) error {
	return func(r *resource) error {
		go func() {
			defer r.finish()
			if !r.outlastUsers() {
				return // leaking is better than reuse under running work
			}
			r.dev.blocking.Lock()
			defer r.dev.blocking.Unlock()
			_ = giveBack() // nobody is left to tell; a fault will show in the next call
		}()
		return nil
	}
}

// The registry lists the resources that may stand between the program and free memory.
type registry struct {
	mu    sync.Mutex
	first *resource
}

func (g *registry) add(o *owner) {
	r := o.r
	r.owner, r.listed = weak.Make(o), true
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.next = g.first; r.next != nil {
		r.next.prev = r
	}
	g.first = r
}

func (g *registry) remove(r *resource) {
	if !r.listed {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.prev != nil {
		r.prev.next = r.next
	} else {
		g.first = r.next
	}
	if r.next != nil {
		r.next.prev = r.prev
	}
	r.prev, r.next = nil, nil
}

// all returns the resources, oldest first.
func (g *registry) all() []*resource {
	g.mu.Lock()
	defer g.mu.Unlock()
	var all []*resource
	for r := g.first; r != nil; r = r.next {
		all = append(all, r)
	}
	slices.Reverse(all)
	return all
}
