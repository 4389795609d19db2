package core

import (
	"context"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// A StreamPool bounds how many Runs have work on a device.
type StreamPool struct {
	owner
	places chan struct{} // has an element for each Run
	closed chan struct{}
}

var (
	errNilPool    = errs.New(errs.Argument, "the pool is nil or was not made by Device.NewStreamPool")
	errPoolClosed = errs.New(errs.Closed, "the pool is closed")
)

// NewStreamPool returns a pool of n places.
func (d *Device) NewStreamPool(n int) (*StreamPool, error) {
	if err := d.Start(); err != nil {
		return nil, err
	}
	if n < 1 {
		return nil, errs.New(errs.Argument, "n is %d, but a pool needs at least one stream", n)
	}
	unreserve, err := d.spareStreams.reserve(d, n)
	if err != nil {
		return nil, err
	}
	p := &StreamPool{places: make(chan struct{}, n), closed: make(chan struct{})}
	p.adopt(&resource{dev: d, dispose: func(r *resource) error {
		unreserve()
		return freeNothing(r)
	}}, description{noun: "a stream pool"})
	return p, nil
}

// Run is Device.Run, once a place is free.
func (p *StreamPool) Run(ctx context.Context, call string, f func(*Stream) error) error {
	if err := p.takePlace(ctx); err != nil {
		return errs.In(call, err)
	}
	places := p.places
	return p.r.dev.Run(ctx, call, f, func() { <-places })
}

func (p *StreamPool) takePlace(ctx context.Context) error {
	switch {
	case p == nil || p.r == nil:
		return errNilPool
	case ctx == nil:
		return errNilContext
	}
	select {
	case p.places <- struct{}{}:
	default:
		select {
		case p.places <- struct{}{}:
		case <-p.closed:
			return errPoolClosed
		case <-ctx.Done():
			return errs.In("waiting for a free stream", ctx.Err())
		}
	}
	if closed, _ := p.r.state(); closed {
		<-p.places
		return errPoolClosed
	}
	return nil
}

// Close refuses further Runs, those that wait for a place too. Those under way go on.
func (p *StreamPool) Close() error {
	if p == nil || p.r == nil {
		return errNilPool
	}
	if wasOpen, _ := p.close(); !wasOpen { // its disposal cannot fail
		return errPoolClosed
	}
	close(p.closed)
	return nil
}
