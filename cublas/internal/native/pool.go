package native

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A pool has the handles of one device. A call takes one only while it enqueues, so a few serve any number of streams.
// None is ever destroyed: that would wait for the whole device.
//
// Each takes tens of MiB of device memory, so a burst of calls must not make one apiece. But a call may keep its
// handle for long, if its stream's queue is full. So past the first few, a call waits a little for a handle,
// and only then makes another.
type pool struct {
	dev    *core.Device
	idle   chan *handle
	making chan struct{} // has an element while a call may make a handle
	made   int           // making guards it
}

const (
	fewHandles  = 4
	mostHandles = 1024
	patience    = 5 * time.Millisecond // for each handle that has been made
)

var (
	pools      sync.Map // *core.Device to *pool
	latestPool atomic.Pointer[pool]
)

func poolOf(dev *core.Device) *pool {
	if p := latestPool.Load(); p != nil && p.dev == dev {
		return p
	}
	p, ok := pools.Load(dev)
	if !ok {
		p, _ = pools.LoadOrStore(dev, &pool{dev: dev, idle: make(chan *handle, mostHandles), making: make(chan struct{}, 1)})
	}
	latestPool.Store(p.(*pool))
	return p.(*pool)
}

// take returns a handle that is the caller's until put. A wait for one ends with the context of s.
func (p *pool) take(s *core.Stream) (*handle, error) {
	select {
	case h := <-p.idle:
		return h, nil
	default:
	}
	ctx := s.Context()
	select {
	case h := <-p.idle:
		return h, nil
	case p.making <- struct{}{}:
		defer func() { <-p.making }()
		return p.waitOrMake(ctx)
	case <-ctx.Done():
		return nil, errs.In("waiting for a cuBLAS handle", ctx.Err())
	}
}

func (p *pool) waitOrMake(ctx context.Context) (h *handle, err error) {
	if p.made == 0 {
		err = p.dev.MakeRoomFor(ctx, func() error {
			h, err = p.make()
			return err
		})
		return h, err
	}
	if p.made >= fewHandles {
		if h, err = p.wait(ctx, time.After(time.Duration(p.made)*patience)); h != nil || err != nil {
			return h, err
		}
	}
	if p.made < mostHandles {
		if h, err = p.make(); !errors.Is(err, errs.OutOfMemory) {
			return h, err
		}
	}
	return p.wait(ctx, nil)
}

// wait returns an idle handle, or nil at the timeout.
func (p *pool) wait(ctx context.Context, timeout <-chan time.Time) (*handle, error) {
	select {
	case h := <-p.idle:
		return h, nil
	case <-timeout:
		return nil, nil
	case <-ctx.Done():
		return nil, errs.In("waiting for a cuBLAS handle", ctx.Err())
	}
}

func (p *pool) make() (*handle, error) {
	h, err := newHandle(p.dev)
	if err == nil {
		p.made++
	}
	return h, err
}

func (p *pool) put(h *handle) { p.idle <- h }
