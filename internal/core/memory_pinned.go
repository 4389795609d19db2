package core

import (
	"runtime"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// hostAccessed keeps alive the allocations whose bytes the program has had as a slice.
var hostAccessed = allocSet{allocs: map[*Alloc]bool{}}

type allocSet struct {
	mu     sync.Mutex
	allocs map[*Alloc]bool
}

func (s *allocSet) keep(a *Alloc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if closed, _ := a.r.state(); !closed && a.host != nil {
		s.allocs[a] = true
	}
}

func (s *allocSet) forget(a *Alloc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.allocs, a)
}

func (d *Device) checkPin(flags backend.PinFlags) error {
	if unknown := flags &^ (backend.Portable | backend.Mapped | backend.WriteCombined); unknown != 0 {
		return errs.New(errs.Argument, "unknown flags %#x", unknown)
	}
	return d.Start()
}

// newPinned makes the record of m. giveBack is not called for an empty m.
func (d *Device) newPinned(m backend.Mapping, flags backend.PinFlags, giveBack func() error) *Alloc {
	a := &Alloc{
		addr: m.Addr, size: len(m.Host), kind: Pinned, host: m.Host,
		portable: flags&backend.Portable != 0, mapped: flags&backend.Mapped != 0,
	}
	r := &resource{dev: d, dispose: freeNothing, eventPerUse: true}
	if a.size > 0 {
		r.dispose = disposeInBackground(backend.Background, giveBack)
	}
	a.register(r, false)
	return a
}

// AllocPinned allocates zeroed, page-locked host memory.
func (d *Device) AllocPinned(size int, flags backend.PinFlags) (*Alloc, error) {
	if err := d.checkPin(flags); err != nil {
		return nil, err
	}
	if size > hostmem.Total() {
		return nil, errs.New(errs.OutOfMemory, "cannot pin %s: the host has %s", errs.Bytes(size), errs.Bytes(hostmem.Total()))
	}
	var m backend.Mapping
	if size > 0 {
		err := d.retryOnOutOfMemory(func() (err error) {
			m, err = d.be.AllocHost(size, flags)
			return err
		})
		if err != nil {
			return nil, errs.In("cannot pin "+errs.Bytes(size), err)
		}
		clear(m.Host)
	}
	return d.newPinned(m, flags, func() error { return d.be.FreeHost(m) }), nil
}

// pins lists the Go memory that is pinned in place. It keeps each runtime.Pinner alive,
// since dropping one that holds a pin ends the process.
var pins = struct {
	sync.Mutex
	all map[*runtime.Pinner]*Alloc
}{all: map[*runtime.Pinner]*Alloc{}}

// Pin page-locks Go memory in place, until it is freed.
func (d *Device) Pin(b []byte, flags backend.PinFlags) (*Alloc, error) {
	if err := d.checkPin(flags); err != nil {
		return nil, err
	}
	if flags&backend.WriteCombined != 0 {
		return nil, errs.New(errs.Unsupported, "memory that exists cannot be made write-combined; allocate it with AllocPinned")
	}
	if len(b) == 0 {
		return d.newPinned(backend.Mapping{}, flags, nil), nil
	}
	for waited := (*Alloc)(nil); ; {
		a, other, err := d.tryPin(b, flags)
		if other == nil {
			return a, err
		}
		if _, disposing := other.r.state(); !disposing {
			return nil, errs.New(errs.Argument, "the slice overlaps %s that are pinned already", errs.Bytes(other.size))
		}
		other.r.finished.Wait() // freed, but its last copy has not ended
		if other == waited {
			return nil, errs.New(errs.Argument, "the slice overlaps %s that could not be unpinned", errs.Bytes(other.size))
		}
		waited = other
	}
}

// tryPin pins b, or returns the pin that is in its way.
func (d *Device) tryPin(b []byte, flags backend.PinFlags) (a, other *Alloc, err error) {
	pins.Lock()
	defer pins.Unlock()
	for _, other := range pins.all {
		if other.Window().Overlaps(Pageable(b)) {
			return nil, other, nil
		}
	}
	pinner := new(runtime.Pinner)
	pinner.Pin(&b[0])
	m, err := d.be.Register(b, flags)
	if err != nil {
		pinner.Unpin()
		return nil, nil, err
	}
	a = d.newPinned(m, flags, func() error {
		err := d.be.Unregister(m)
		pins.Lock()
		defer pins.Unlock()
		pinner.Unpin()
		delete(pins.all, pinner)
		return err
	})
	pins.all[pinner] = a
	return a, nil, nil
}
