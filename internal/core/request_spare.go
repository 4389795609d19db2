package core

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/backend"
)

// spareStreams keeps idle handles for Runs. Making one costs more than a small request,
// and past a few dozen the driver waits for every running kernel first.
type spareStreams struct {
	handlePool[backend.Stream]
	reserved int // for the open pools; the lock guards it too
}

const mostSpareStreams = 1024

func (p *spareStreams) take(d *Device) (backend.Stream, error) {
	if handle, ok := p.pop(); ok {
		return handle, nil
	}
	return d.be.NewStream(0)
}

func (p *spareStreams) put(d *Device, handle backend.Stream) {
	if !p.push(handle, mostSpareStreams) {
		_ = d.be.DestroyStream(handle) // fails only after a fault
	}
}

// reserve makes handles for a pool of n places now, and has Trim keep them until unreserve.
func (p *spareStreams) reserve(d *Device, n int) (unreserve func(), err error) {
	n = min(n, mostSpareStreams)
	add := func(n int) (missing int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.reserved += n
		return p.reserved - len(p.idle)
	}
	unreserve = func() { add(-n) }
	for range min(n, add(n)) {
		handle, err := d.be.NewStream(0)
		if err != nil {
			unreserve()
			return nil, err
		}
		p.put(d, handle)
	}
	return unreserve, nil
}

func (p *spareStreams) trim(d *Device) (err error) {
	p.mu.Lock()
	idle, reserved := p.idle, p.reserved
	p.idle = nil
	p.mu.Unlock()
	for i, handle := range idle {
		_ = d.be.SyncStream(handle, backend.Probe) // it is idle: see confirm
		if i < reserved {
			p.put(d, handle)
		} else {
			err = cmp.Or(err, d.be.DestroyStream(handle))
		}
	}
	return err
}
