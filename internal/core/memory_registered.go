package core

import (
	"runtime"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/base/ordered"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// A registration is the program's own memory, page-locked in place.
type registration struct {
	cachedBlock // in its device's cache from the end of one Alloc until it is unregistered, or pinned again
	dev         *Device
	flags       backend.PinFlags
	pinner      runtime.Pinner
	alloc       *Alloc     // the latest
	claiming    sync.Mutex // makes a Pin that finds it in its way wait for another that is unpinning it
}

// registrations lists them by host address. That keeps each runtime.Pinner alive,
// since dropping one that holds a pin ends the process.
var registrations struct {
	sync.Mutex
	ordered.Map[*registration]
}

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
		a, other, err := d.register(b, flags)
		if other == nil {
			return a, err
		}
		if _, disposing := a.r.state(); !disposing {
			return nil, errs.New(errs.Argument, "the slice overlaps %s that are pinned already", errs.Bytes(a.size))
		}
		a.r.finished.Wait() // freed, but its last copy has not ended
		switch reused, cached, err := other.reuseOrUnpin(d, b, flags); {
		case reused != nil || err != nil:
			return reused, err
		case !cached && a == waited:
			return nil, errs.New(errs.Argument, "the slice overlaps %s that could not be unpinned", errs.Bytes(a.size))
		}
		waited = a
	}
}

// reuseOrUnpin takes g out of its cache, if it is there. It returns a new Alloc if g is just what Pin was asked for,
// and otherwise unpins it.
func (g *registration) reuseOrUnpin(d *Device, b []byte, flags backend.PinFlags) (reused *Alloc, cached bool, err error) {
	g.claiming.Lock()
	defer g.claiming.Unlock()
	if !g.dev.cache.claim(&g.cachedBlock) {
		return nil, false, nil
	}
	if g.dev != d || g.flags != flags || &g.Host[0] != &b[0] || len(g.Host) != len(b) {
		return nil, true, g.giveBack()
	}
	registrations.Lock()
	defer registrations.Unlock()
	return g.newAlloc(), true, nil
}

// register pins b, or returns the registration that is in its way and that one's Alloc.
func (d *Device) register(b []byte, flags backend.PinFlags) (a *Alloc, other *registration, err error) {
	registrations.Lock()
	defer registrations.Unlock()
	start := elem.Address(b)
	if other, _ := registrations.Around(start + uint64(len(b)) - 1); other != nil && elem.Address(other.Host)+uint64(other.size) > start {
		return other.alloc, other, nil
	}
	g := &registration{dev: d, flags: flags}
	g.pinner.Pin(&b[0])
	m, err := d.be.Register(b, flags)
	if err != nil {
		g.pinner.Unpin()
		return nil, nil, err
	}
	g.cachedBlock = cachedBlock{Mapping: m, size: len(b), onHost: true, giveBack: g.unregister}
	registrations.Insert(start, g)
	return g.newAlloc(), nil, nil
}

// newAlloc is called under the lock of the registrations.
func (g *registration) newAlloc() *Alloc {
	dispose := g.dev.disposeIntoCache(&g.cachedBlock)
	// The program may unmap what is not Go's, and the driver would go on using the old pages for those addresses.
	if g.dev.traits.StallsStreams && !hostmem.OwnedByGo(&g.Host[0]) {
		dispose = disposeInBackground(backend.Background, g.unregister)
	}
	g.alloc = g.dev.newPinned(g.Mapping, g.flags, dispose)
	return g.alloc
}

func (g *registration) unregister() error {
	err := g.dev.be.Unregister(g.Mapping)
	registrations.Lock()
	defer registrations.Unlock()
	g.pinner.Unpin()
	registrations.Delete(elem.Address(g.Host))
	return err
}
