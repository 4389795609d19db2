package core

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"
)

// An owner is the program's handle on a resource. When it is collected, the resource is closed.
type owner struct {
	r      *resource
	tether *tether // nil once r needs no watching
}

// A tether is what the garbage collector watches in place of the one owner that points to it.
// Having something watched costs more than the driver's allocation, so tethers are reused.
type tether struct {
	self weak.Pointer[tether]
	to   *atomic.Pointer[resource]
}

var tethers = sync.Pool{New: func() any {
	t := &tether{to: new(atomic.Pointer[resource])}
	t.self = weak.Make(t)
	runtime.AddCleanup(t, forgotten, t.to)
	return t
}}

// forgotten only queues the work, since all of the process's cleanups share a few goroutines.
func forgotten(to *atomic.Pointer[resource]) {
	if r := to.Load(); r != nil {
		go r.close() //nolint:errcheck // nobody is left to tell
	}
}

// adopt makes o the owner of r. what describes r in a leak report.
func (o *owner) adopt(r *resource, what description) {
	r.users = r.inline[:0]
	r.finished.Add(1)
	o.r, o.tether = r, tethers.Get().(*tether)
	o.tether.to.Store(r)
	r.dev.ledger.add(r, what)
}

func (o *owner) untether() {
	o.tether.to.Store(nil)
	tethers.Put(o.tether)
	o.tether = nil
}

// keepForGood ties the resource to its device. Watching it would keep that device from ever being collected.
func (o *owner) keepForGood() {
	o.r.kept.Store(true)
	o.untether()
}

// makePermanent is keepForGood for a resource that needs no waiting for either.
func (o *owner) makePermanent() {
	o.r.permanent = true
	o.keepForGood()
}

// close closes the resource for the program, and reports whether it was open.
func (o *owner) close() (wasOpen bool, err error) {
	wasOpen, err = o.r.close()
	if wasOpen {
		o.untether()
		o.r.dev.ledger.remove(o.r)
	}
	return wasOpen, err
}

// hold keeps the resource from being disposed of until release, unless it is closed.
func (o *owner) hold() bool {
	ok := o.r.hold()
	runtime.KeepAlive(o)
	return ok
}
