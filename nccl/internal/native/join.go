package native

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// Transport is the [link.Transport] of real GPUs.
type Transport struct{}

// NewID starts NCCL's listener, at which the ranks find each other.
func (Transport) NewID(dev backend.Device) (id link.ID, err error) {
	if _, err := optional.Load(); err != nil {
		return id, err
	}
	err = dev.Enter(func() error {
		id, err = uniqueID()
		return err
	})
	return id, err
}

// NeedsPeerAccess is true before 2.23. From then on, NCCL touches only those buffers of a peer that it has mapped itself.
func (Transport) NeedsPeerAccess() bool {
	v, err := Load()
	return err == nil && v < 22300
}

// Join makes the two communicators of a link.
func (Transport) Join(ctx context.Context, dev backend.Device, id link.ID, rank, size int) (link.Link, error) {
	version, err := optional.Load()
	if err != nil {
		return nil, err
	}
	if err := checkEnvironment(version); err != nil {
		return nil, err
	}
	c := &comm{dev: dev, size: size, released: make(chan struct{})}
	c.idle.L, c.addCalls = &c.mu, c.addAll
	if err := c.connect(ctx, id, rank); err != nil {
		return nil, err
	}
	go c.watch()
	return c, nil
}

// connect makes guard and work, or releases whatever it has made of them.
//
// NCCL keeps a call that does not block as a job in the storage of the calling thread. On 2.18, only an abort
// on that same thread ends the job, and until then every call there fails. So the join and its undoing have
// one thread to themselves, and after a failure that thread exits and serves no other goroutine.
func (c *comm) connect(ctx context.Context, id link.ID, rank int) error {
	result := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		made := new(handles)
		var pin runtime.Pinner // NCCL's threads write to made after their calls have returned
		pin.Pin(made)
		defer pin.Unpin()
		err := c.dev.Enter(func() error { return made.create(ctx, id, rank, c.size) })
		if err == nil {
			c.handles = *made
			runtime.UnlockOSThread()
			result <- nil
			return
		}
		result <- err
		c.release(func() {
			made.guard.abort() // ends the thread that may yet make the child
			made.work.abort()
		})
	}()
	err := <-result
	if err == nil {
		return nil
	}
	// The device is usable meanwhile, but a retry should not find the old sockets and threads still there.
	const releaseTimeout = time.Second
	select {
	case <-c.released:
	case <-time.After(releaseTimeout):
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return fmt.Errorf("not all of the %d ranks have joined: %w", c.size, err)
	}
	return err
}

// create joins as guard, and splits work from it.
func (h *handles) create(ctx context.Context, id link.ID, rank, size int) error {
	started := initRank(&h.guard, size, id, rank, newConfig(0, 1))
	if err := h.guard.finish(ctx, started); err != nil {
		return err
	}
	if err := h.guard.finish(ctx, h.guard.clone(&h.work, rank, newConfig(1, 0))); err != nil {
		return err
	}
	// From 2.19 to 2.25, guard still points to this thread's job, which later calls on the thread use again.
	// Aborting guard would clear the job under such a call. Asking for any attribute drops the pointer.
	_, err := h.guard.count()
	return err
}

// finish waits for the end of a call, on a communicator that does not block, that has returned started.
// Success does not mean that it has ended: a split returns that at once.
func (h handle) finish(ctx context.Context, started error) error {
	if started != nil && !errors.Is(started, errInProgress) {
		return started
	}
	cell := new(result)
	return backend.Poll(ctx, func() (bool, error) {
		if err := h.status(cell); !errors.Is(err, errInProgress) {
			return true, err
		}
		return false, nil
	})
}
