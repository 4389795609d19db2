package core

import (
	"context"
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

// newPinned makes the record of m. dispose is not called for an empty m.
func (d *Device) newPinned(m backend.Mapping, flags backend.PinFlags, dispose func(*resource) error) *Alloc {
	a := &Alloc{
		addr: m.Addr, size: len(m.Host), kind: Pinned, host: m.Host,
		portable: flags&backend.Portable != 0, mapped: flags&backend.Mapped != 0,
	}
	r := &resource{dev: d, dispose: freeNothing, eventPerUse: true}
	if a.size > 0 {
		r.dispose = dispose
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
	if size == 0 {
		return d.newPinned(backend.Mapping{}, flags, nil), nil
	}
	use := blockUse{true, Pinned, flags}
	b := d.cache.take(use, size)
	if b == nil {
		b = &cachedBlock{size: size, onHost: true, use: use, giveBack: func() error { return d.be.FreeHost(b.Mapping) }}
		err := d.retryOnOutOfMemory(context.Background(), func() (err error) {
			b.Mapping, err = d.be.AllocHost(size, flags)
			return err
		})
		if err != nil {
			return nil, errs.In("cannot pin "+errs.Bytes(size), err)
		}
	}
	m := backend.Mapping{Host: b.Host[:size:size], Addr: b.Addr}
	clear(m.Host)
	return d.newPinned(m, flags, d.disposeIntoCache(b)), nil
}
