package core

import (
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// Access says what a call does to memory.
type Access bool

// The two kinds of access.
const (
	Read  Access = false
	Write Access = true
)

// A Use is memory that a call needs. Name, if not empty, is what errors call it.
type Use struct {
	Name   string
	Mem    Window
	Access Access
}

// A call holds a stream and what its work uses, from the check until the work is enqueued.
type call struct {
	st     *stream
	outer  *call // the call that this one is a step of, or nil
	held   []*resource
	used   []*resource // those that need an event after its work
	leases []*Lease
	handle Stream // for its own steps
}

var calls = sync.Pool{New: func() any { return new(call) }}

func begin(s *Stream) (*call, error) {
	c := calls.Get().(*call)
	if err := c.enter(s); err != nil {
		calls.Put(c)
		return nil, err
	}
	return c, nil
}

// enter and leave are begin and end for a call that is not from the pool.
func (c *call) enter(s *Stream) (err error) {
	if c.st, err = s.enter(); err == nil {
		c.outer = s.steps
	}
	return err
}

// beginWith is begin, with the memory held.
func beginWith(s *Stream, uses []Use) (*call, error) {
	c, err := begin(s)
	if err != nil {
		return nil, err
	}
	for i := range uses {
		if err := c.use(&uses[i]); err != nil {
			c.end()
			return nil, err
		}
	}
	return c, nil
}

func (u *Use) explain(err error) error {
	if u.Name == "" {
		return err
	}
	return errs.In(u.Name, err)
}

// use checks and holds memory that a kernel on the call's stream is to use.
func (c *call) use(u *Use) error {
	if u.isFastPath(c.st.dev) && c.holdAgain(u.Mem.alloc.r) {
		return nil
	}
	if err := u.Mem.checkUsableOn(c.st.dev, u.Access); err != nil {
		return u.explain(err)
	}
	if u.Mem.pageable != nil {
		return u.explain(errs.New(errs.Argument, "it is plain Go memory, which a device cannot use"))
	}
	return u.explain(c.hold(&u.Mem))
}

// checkAccess refuses a window that carries an error or forbids the access.
func (w *Window) checkAccess(access Access) error {
	if w.err == nil && w.readOnly && access == Write {
		return errs.New(errs.ReadOnly, "it is read-only and would be written")
	}
	return w.err
}

// checkUsableOn is checkAccess, and also refuses memory that is not dev's to use.
func (w *Window) checkUsableOn(dev *Device, access Access) error {
	if err := w.checkAccess(access); err != nil || w.alloc == nil {
		return err
	}
	a := w.alloc
	home := a.r.dev
	switch {
	case home == dev, a.portable && home.sameFamily(dev):
		return nil
	case a.kind == Pinned && home.sameFamily(dev):
		return errs.New(errs.WrongDevice, "it is pinned for %s without the Portable flag, but the stream is on %s", home.name, dev.name)
	}
	return errs.New(errs.WrongDevice, "it belongs to %s, but the stream is on %s", home.name, dev.name)
}

// hold holds memory that the call's work uses.
func (c *call) hold(w *Window) error {
	if err := c.acquireWindow(w); err != nil || w.alloc == nil {
		return err
	}
	return c.track(w.alloc.r)
}

// holdResource is hold for any resource. It reports false if that is closed.
func (c *call) holdResource(o *owner) (bool, error) {
	if !c.acquire(o) {
		return false, nil
	}
	return true, c.track(o.r)
}

func (c *call) acquireWindow(w *Window) error {
	if w.alloc == nil {
		return nil
	}
	if w.lease != nil && !c.outer.holdsLease(w.lease) {
		if err := c.st.refuseInCapture("a Mirror's slice"); err != nil {
			return err
		}
		if err := w.lease.hold(); err != nil {
			return err
		}
		c.leases = append(c.leases, w.lease)
	}
	if !c.acquire(&w.alloc.owner) {
		return w.alloc.errFreed()
	}
	return nil
}

// acquire keeps the resource from being disposed of until the call ends. It reports false if it is closed.
func (c *call) acquire(o *owner) bool {
	if o.r.permanent || c.outer != nil && c.outer.holds(o.r) {
		return true
	}
	if !o.hold() {
		return false
	}
	c.held = append(c.held, o.r)
	return true
}

// track notes that the call's work uses r, which it holds.
func (c *call) track(r *resource) error {
	st := c.st
	switch {
	case r.permanent:
		return nil
	case st.capture != nil:
		return st.capture.keep(r)
	case r.eventPerUse || st.borrowed:
		c.used = append(c.used, r)
	}
	if r.latest.Load() != st {
		return r.addUser(st)
	}
	return nil
}

func (c *call) end() {
	c.leave()
	calls.Put(c)
}

func (c *call) leave() {
	for i, r := range c.used {
		r.used(c.st)
		c.used[i] = nil
	}
	for i, r := range c.held {
		r.release()
		c.held[i] = nil
	}
	for i, l := range c.leases {
		l.release()
		c.leases[i] = nil
	}
	c.st.leave()
	c.st, c.outer, c.held, c.used, c.leases = nil, nil, c.held[:0], c.used[:0], c.leases[:0]
}

// Check reports the error that work on s with this memory would be refused with, and enqueues nothing.
// It holds nothing either: a call of several steps takes [Begin].
func Check(s *Stream, uses ...Use) error {
	if err := s.Check(); err != nil {
		return err
	}
	for i := range uses {
		u := &uses[i]
		err := u.Mem.checkUsableOn(s.st.dev, u.Access)
		if err == nil && (u.Mem.alloc == nil || !s.steps.holds(u.Mem.alloc.r)) {
			err = u.Mem.Check()
		}
		if err != nil {
			return u.explain(err)
		}
	}
	return nil
}

// Do calls f with the stream's raw handle and the device's context, while the memory is held.
func Do(s *Stream, f func(handle uintptr) error, uses ForeignUses) error {
	c, err := beginWith(s, uses.all)
	if err != nil {
		return err
	}
	defer c.end()
	if _, onHost := c.st.dev.be.(backend.GoRunner); onHost && c.st.capture != nil {
		return errs.New(errs.Unsupported, "on %s it cannot be part of a graph: it would run once now, and no launch would repeat it; only a GPU records it", c.st.dev.name)
	}
	if err := c.st.dev.be.Enter(func() error { return f(uintptr(c.st.handle)) }); err != nil {
		return err
	}
	return c.st.noteForeignWork(uses)
}

// RunGo enqueues Go code on a stream of the CPU. f gets the bytes of each use, in order, and runs on another
// goroutine: later, or many times if s records a graph.
func RunGo(s *Stream, f func(mem [][]byte), uses ...Use) error {
	c, err := beginWith(s, uses)
	if err != nil {
		return err
	}
	defer c.end()
	return c.runGo(uses, f)
}

// RunGoSync is RunGo for code that also touches pageable memory, and so has run when it returns.
func RunGoSync(s *Stream, f func(mem [][]byte), uses ...Use) error {
	c, err := beginWith(s, uses)
	if err != nil {
		return err
	}
	defer c.end()
	return c.st.withPageable(backend.Program, func() error { return c.runGo(uses, f) })
}

func (c *call) runGo(uses []Use, f func(mem [][]byte)) (err error) {
	cpu, ok := c.st.dev.be.(backend.GoRunner)
	if !ok || !c.st.dev.RunsGo() {
		return errs.New(errs.Unsupported, "%s does not run Go code", c.st.dev.name)
	}
	mem, err := bytesOf(cpu, uses)
	if err != nil {
		return err
	}
	return c.st.launched(cpu.Run(c.st.handle, func() { f(mem) }))
}

func bytesOf(cpu backend.GoRunner, uses []Use) (mem [][]byte, err error) {
	mem = make([][]byte, len(uses))
	for i, u := range uses {
		if u.Mem.size > 0 {
			if mem[i], err = cpu.Bytes(u.Mem.Addr(), u.Mem.size); err != nil {
				return nil, err
			}
		}
	}
	return mem, nil
}

// WaitForUsers makes s wait for all work enqueued so far that uses a, on any stream of any device.
func WaitForUsers(s *Stream, a *Alloc) error {
	st, err := s.enterNotCapturing("waiting for other streams")
	if err != nil {
		return err
	}
	defer st.leave()
	if !a.hold() {
		return a.errFreed()
	}
	defer a.r.release()
	return a.r.orderBefore(st)
}
