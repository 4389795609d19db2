package core

import (
	"cmp"
	"context"
	"errors"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Kind is a sort of memory.
type Kind uint8

// The kinds of memory.
const (
	Pooled   Kind = iota // ordinary device memory
	IPC                  // device memory that other processes can import
	Managed              // moves between the host and the devices on demand
	Pinned               // host memory
	Borrowed             // another library's or process's
	Global               // a module's variable
)

var kindNames = [...]string{"device memory", "shared device memory", "managed memory", "pinned memory", "borrowed memory", "a module's variable"}

func (k Kind) String() string { return kindNames[k] }

// An Alloc is the record that all windows on one allocation share.
type Alloc struct {
	owner
	addr     uint64
	size     int
	kind     Kind
	host     []byte  // of pinned and managed memory
	portable bool    // every device of the family can use it
	mapped   bool    // pinned memory that kernels may use
	module   *Module // keeps a variable's module from being collected

	errorSlot lazyErrorSlot // read by every download
	pending   errorSlotSet  // of the buffers that were downloaded into this pinned memory
}

// Window returns all of the allocation.
func (a *Alloc) Window() Window { return Window{alloc: a, size: a.size} }

// Kind returns the sort of memory.
func (a *Alloc) Kind() Kind { return a.kind }

// Mapped reports whether a is pinned memory that kernels may use.
func (a *Alloc) Mapped() bool { return a.mapped }

func (a *Alloc) errFreed() error {
	if a.kind == Global {
		return errs.New(errs.Freed, "it is a variable of a module that was closed")
	}
	return errs.New(errs.Freed, "its %s of %v were freed", errs.Bytes(a.size), a.kind)
}

// Free gives the memory back, behind all the work that uses it.
func (a *Alloc) Free() error {
	wasOpen, err := a.close()
	if a.host != nil {
		hostAccessed.forget(a)
	}
	if !wasOpen {
		return errs.New(errs.Freed, "%s of %v were freed before", errs.Bytes(a.size), a.kind)
	}
	return err
}

// A Request describes a new allocation of device or managed memory.
type Request struct {
	Kind Kind
	Size int
	Zero bool
	From []byte // the first contents, if not nil

	internal bool // the library's own: not counted, and not a leak
}

// Allocate makes memory that s can use at once, and that other streams wait for on first use.
func Allocate(s *Stream, req Request) (*Alloc, error) {
	st, err := s.enter()
	if err != nil {
		return nil, err
	}
	defer st.leave()
	d := st.dev
	if st.capture != nil {
		if req.From != nil {
			return nil, st.refuseInCapture(pageableCopy)
		}
		s, st = d.side, d.side.st
	}
	a := &Alloc{size: req.Size, kind: req.Kind, portable: req.Kind == Managed}
	r := &resource{dev: d, dispose: freeNothing, eventPerUse: req.Kind == Managed}
	if req.Size > 0 {
		if err := d.allocateBacking(a, r, st, req); err != nil {
			return nil, err
		}
	}
	a.register(r, req.internal)
	if req.Size == 0 {
		return a, nil
	}
	r.users = append(r.users, user{st: st})
	switch {
	case req.From != nil:
		err = Copy(s, ByteColumn(a.Window()), ByteColumn(Pageable(req.From)))
	case req.Zero:
		err = d.be.Zero(st.handle, a.addr, a.size)
	}
	if err == nil {
		r.ready, err = st.record()
	}
	r.used(st)
	if err != nil {
		return nil, cmp.Or(err, a.Free())
	}
	return a, nil
}

func (a *Alloc) register(r *resource, internal bool) {
	what := description{a.kind.String(), a.size}
	if internal {
		what = untracked
	}
	r.addr = a.addr
	a.adopt(r, what)
	r.dev.registry.add(&a.owner)
}

// allocateBacking gets the memory for a, and tells r how to give it back.
func (d *Device) allocateBacking(a *Alloc, r *resource, st *stream, req Request) error {
	if !req.internal {
		r.charged = req.Size
	}
	pooled := req.Kind == Pooled && d.traits.Pooled
	err := d.withMemory(req.Size, r.charged, func() (err error) {
		switch {
		case pooled:
			a.addr, err = d.be.Alloc(st.handle, req.Size)
		case req.Kind == Managed:
			var m backend.Mapping
			m, err = d.be.AllocManaged(req.Size)
			a.addr, a.host = m.Addr, m.Host
		default:
			a.addr, err = d.be.AllocUnpooled(req.Size)
		}
		return err
	})
	if err != nil {
		return err
	}
	if req.internal {
		d.be.Internal(a.addr)
	}
	r.dispose = freePooled
	if !pooled {
		d.budget.unpooled.Add(int64(req.Size))
		addr, size := a.addr, int64(req.Size)
		r.dispose = disposeInBackground(backend.Background, func() error {
			d.budget.unpooled.Add(-size)
			return d.be.FreeUnpooled(addr)
		})
	}
	return nil
}

func freeNothing(r *resource) error {
	r.finish()
	return nil
}

// freePooled frees in stream order: on the only stream that used the memory, or else on a private one,
// so that the program's streams gain no order among them.
func freePooled(r *resource) error {
	d := r.dev
	freed, err := false, error(nil)
	if only := r.users[0]; len(r.users) == 1 && !only.st.borrowed {
		freed, err = only.st.free(r.addr)
	}
	if !freed && err == nil {
		if err = r.orderBefore(d.frees.st); err == nil {
			_, err = d.frees.st.free(r.addr)
		}
	}
	if err == nil || errors.Is(err, errs.Fault) {
		r.finish()
		return err
	}
	// The free could not be put in order, so the host does the waiting.
	return disposeInBackground(backend.Background, func() error {
		_, err := d.frees.st.free(r.addr)
		return err
	})(r)
}

// free frees pooled memory behind the stream's work. It reports false if the stream is gone.
func (st *stream) free(addr uint64) (bool, error) {
	st.life.RLock()
	defer st.life.RUnlock()
	if st.destroyed {
		return false, nil
	}
	defer st.freed.Add(1)
	return true, st.dev.be.Free(st.handle, addr)
}

// Zero enqueues the clearing of w.
func Zero(s *Stream, w Window) error {
	c, err := beginWith(s, []Use{{Mem: w, Access: Write}})
	if err != nil {
		return err
	}
	defer c.end()
	if w.size == 0 {
		return nil
	}
	return c.st.dev.be.Zero(c.st.handle, w.Addr(), w.size)
}

// Await waits for the work that uses w, which is pinned or managed, and returns its bytes.
// From then on only Free gives the allocation back, since the collector cannot follow those bytes.
func Await(ctx context.Context, w Window) ([]byte, error) {
	a := w.alloc
	switch {
	case w.err != nil:
		return nil, w.err
	case ctx == nil:
		return nil, errNilContext
	case a == nil:
		return nil, nil
	case a.kind != Pinned && a.kind != Managed:
		return nil, errs.New(errs.Argument, "the host cannot address %v", a.kind)
	case !a.hold():
		return nil, a.errFreed()
	}
	defer a.r.release()
	err := a.pending.readAfter(func() error { return a.r.await(ctx, backend.Program) })
	if err := cmp.Or(err, a.errorSlot.read()); err != nil {
		return nil, err
	}
	hostAccessed.keep(a)
	return w.Host(), nil
}
