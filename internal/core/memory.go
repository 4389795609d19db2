package core

import (
	"cmp"
	"context"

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

	pending pendingSet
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
	// Optional says that the caller can do without. If there is no room now, the request fails at once,
	// where others collect garbage and wait for what any stream has freed.
	Optional bool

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
		if err := st.allocateBacking(a, r, req); err != nil {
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
	r.addr, r.listing = a.addr, r.dev.newListing(what)
	a.adopt(r, what)
	r.dev.registry.add(&a.owner)
}

// allocateBacking gets the memory for a, and tells r how to give it back.
func (st *stream) allocateBacking(a *Alloc, r *resource, req Request) error {
	d := st.dev
	if !req.internal {
		r.charged = req.Size
	}
	r.dispose = freePooled
	err := st.withMemory(req, r.charged, func() (err error) {
		if req.Kind == Pooled && d.traits.Pooled {
			a.addr, err = d.be.Alloc(st.handle, req.Size)
			return err
		}
		b, err := d.allocateUnpooled(req)
		if err == nil {
			a.addr, a.host, r.dispose = b.Addr, b.Host, d.disposeIntoCache(b)
		}
		return err
	})
	if err == nil && req.internal {
		d.be.Internal(a.addr)
	} else if err == nil {
		d.counters.allocations.Add(1)
	}
	return err
}

// allocateUnpooled reuses only ordinary memory: other processes may know IPC memory, and advice sticks to managed memory.
func (d *Device) allocateUnpooled(req Request) (b *cachedBlock, err error) {
	use := blockUse{reusable: req.Kind == Pooled, kind: req.Kind}
	if b = d.cache.take(use, req.Size); b != nil {
		return b, nil
	}
	b = &cachedBlock{size: req.Size, use: use}
	if req.Kind == Managed {
		b.Mapping, err = d.be.AllocManaged(req.Size)
	} else {
		b.Addr, err = d.be.AllocUnpooled(req.Size)
	}
	if err != nil {
		return nil, err
	}
	d.budget.unpooled.Add(int64(b.size))
	b.giveBack = func() error {
		d.budget.unpooled.Add(-int64(b.size))
		return d.be.FreeUnpooled(b.Addr)
	}
	return b, nil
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
	if err := w.await(ctx); err != nil {
		return nil, err
	}
	hostAccessed.keep(a)
	return w.Host(), nil
}

// ReadHost returns the bytes of host memory, after the work that uses them. s is from Begin, and holds them until its End.
func (s *Stream) ReadHost(w Window) ([]byte, error) {
	if w.alloc != nil {
		if err := s.steps.acquireWindow(&w); err != nil {
			return nil, err
		}
		if err := w.await(s.st.ctx); err != nil {
			return nil, err
		}
	}
	return w.Host(), nil
}

// await waits for the work that uses w, which the caller holds, and returns the errors that spoiled it.
func (w Window) await(ctx context.Context) error {
	a, ticket := w.alloc, now()
	if err := a.r.await(ctx); err != nil || w.size == 0 {
		return err
	}
	bytes := ByteColumn(w)
	err := cmp.Or(a.r.watch.Load().take(&bytes, ticket), a.pending.take(ticket))
	if err != nil || a.kind == Pinned && !a.mapped {
		return err
	}
	return a.r.watch.Load().panicOfWriters(ticket)
}
