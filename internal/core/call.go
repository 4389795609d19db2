package core

import (
	"cmp"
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
	held   []*resource
	leases []*Lease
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
	c.st, err = s.enter()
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
	if u.isFastPath(c.st.dev) {
		if open, err := c.holdResource(&u.Mem.alloc.owner); open {
			return u.explain(err)
		}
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

func (c *call) hold(w *Window) error {
	if w.alloc == nil {
		return nil
	}
	if w.lease != nil {
		if err := c.st.refuseInCapture("a Mirror's slice"); err != nil {
			return err
		}
		if err := w.lease.hold(); err != nil {
			return err
		}
		c.leases = append(c.leases, w.lease)
	}
	ok, err := c.holdResource(&w.alloc.owner)
	if !ok {
		return w.alloc.errFreed()
	}
	return err
}

// holdResource reports false if the resource is closed.
func (c *call) holdResource(o *owner) (bool, error) {
	if o.r.permanent {
		return true, nil
	}
	if !o.hold() {
		return false, nil
	}
	c.held = append(c.held, o.r)
	switch {
	case c.st.capture != nil:
		c.st.capture.keep(o.r)
	case o.r.latest.Load() != c.st:
		return true, o.r.addUser(c.st)
	}
	return true, nil
}

func (c *call) end() {
	c.leave()
	calls.Put(c)
}

func (c *call) leave() {
	for i, r := range c.held {
		r.used(c.st)
		r.release()
		c.held[i] = nil
	}
	for i, l := range c.leases {
		l.release()
		c.leases[i] = nil
	}
	c.st.leave()
	c.st, c.held, c.leases = nil, c.held[:0], c.leases[:0]
}

// Check reports the error that work on s with this memory would be refused with, and enqueues nothing.
// It serves calls that turn out to have no work, and those that take several steps.
func Check(s *Stream, uses ...Use) error {
	if err := s.Check(); err != nil {
		return err
	}
	for i := range uses {
		u := &uses[i]
		if err := cmp.Or(u.Mem.checkUsableOn(s.st.dev, u.Access), u.Mem.Check()); err != nil {
			return u.explain(err)
		}
	}
	return nil
}

// Do calls f with the stream's raw handle and the device's context, while the memory is held.
func Do(s *Stream, f func(handle uintptr) error, uses ...Use) error {
	c, err := beginWith(s, uses)
	if err != nil {
		return err
	}
	defer c.end()
	return c.st.dev.be.Enter(func() error { return f(uintptr(c.st.handle)) })
}

// RunGo enqueues Go code on a stream of the CPU. f gets the bytes of each use, in order, and runs on another
// goroutine: later, or many times if s records a graph.
func RunGo(s *Stream, f func(mem [][]byte), uses ...Use) error {
	c, err := beginWith(s, uses)
	if err != nil {
		return err
	}
	defer c.end()
	cpu, ok := c.st.dev.be.(backend.GoRunner)
	if !ok || !c.st.dev.RunsGo() {
		return errs.New(errs.Unsupported, "%s does not run Go code", c.st.dev.name)
	}
	mem := make([][]byte, len(uses))
	for i, u := range uses {
		if u.Mem.size > 0 {
			if mem[i], err = cpu.Bytes(u.Mem.Addr(), u.Mem.size); err != nil {
				return err
			}
		}
	}
	return cpu.Run(c.st.handle, func() { f(mem) })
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
