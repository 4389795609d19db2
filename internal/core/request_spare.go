package core

import (
	"cmp"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
)

// spareStreams keeps idle handles for Runs. Making one costs more than a small request,
// and past a few dozen the driver waits for every running kernel first.
type spareStreams struct {
	mu       sync.Mutex
	idle     []backend.Stream
	reserved int // for the open pools
}

const mostSpareStreams = 1024

func (p *spareStreams) take(d *Device) (backend.Stream, error) {
	p.mu.Lock()
	if n := len(p.idle) - 1; n >= 0 {
		defer p.mu.Unlock()
		handle := p.idle[n]
		p.idle = p.idle[:n]
		return handle, nil
	}
	p.mu.Unlock()
	return d.be.NewStream(0)
}

func (p *spareStreams) put(d *Device, handle backend.Stream) {
	p.mu.Lock()
	keep := len(p.idle) < mostSpareStreams
	if keep {
		p.idle = append(p.idle, handle)
	}
	p.mu.Unlock()
	if !keep {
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
