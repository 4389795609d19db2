package core

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"
)

// An owner is the program's handle on a resource. When it is collected, the resource is closed.
type owner struct {
	r          *resource
	gcSentinel *gcSentinel // nil once r needs no watching
}

// A gcSentinel is what the garbage collector watches in place of the one owner that points to it.
// Having something watched costs more than the driver's allocation, so gcSentinels are reused.
type gcSentinel struct {
	self weak.Pointer[gcSentinel]
	to   *atomic.Pointer[resource]
}

var gcSentinels = sync.Pool{New: func() any {
	t := &gcSentinel{to: new(atomic.Pointer[resource])}
	t.self = weak.Make(t)
	runtime.AddCleanup(t, ownerCollected, t.to)
	return t
}}

// ownerCollected only queues the work, since all of the process's cleanups share a few goroutines.
func ownerCollected(to *atomic.Pointer[resource]) {
	if r := to.Load(); r != nil {
		go r.close() //nolint:errcheck // nobody is left to tell
	}
}

// adopt makes o the owner of r. what describes r in a leak report.
func (o *owner) adopt(r *resource, what description) {
	r.users = r.inline[:0]
	r.finished.Add(1)
	o.r, o.gcSentinel = r, gcSentinels.Get().(*gcSentinel)
	o.gcSentinel.to.Store(r)
	r.dev.leaks.add(r, what)
}

func (o *owner) dropSentinel() {
	o.gcSentinel.to.Store(nil)
	gcSentinels.Put(o.gcSentinel)
	o.gcSentinel = nil
}

// keepUntilExit ties the resource to its device. Watching it would keep that device from ever being collected.
func (o *owner) keepUntilExit() {
	o.r.kept.Store(true)
	o.dropSentinel()
}

// makePermanent is keepUntilExit for a resource that needs no waiting for either.
func (o *owner) makePermanent() {
	o.r.permanent = true
	o.keepUntilExit()
}

// close closes the resource for the program, and reports whether it was open.
func (o *owner) close() (wasOpen bool, err error) {
	wasOpen, err = o.r.close()
	if wasOpen && o.gcSentinel != nil {
		o.dropSentinel()
		o.r.dev.leaks.remove(o.r)
	}
	return wasOpen, err
}

// hold keeps the resource from being disposed of until release, unless it is closed.
func (o *owner) hold() bool {
	ok := o.r.hold()
	runtime.KeepAlive(o)
	return ok
}
