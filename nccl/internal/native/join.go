package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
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

// Join makes the two communicators of a link.
func (Transport) Join(ctx context.Context, dev backend.Device, id link.ID, rank, size int) (link.Link, error) {
	if _, err := optional.Load(); err != nil {
		return nil, err
	}
	if err := checkEnvironment(); err != nil {
		return nil, err
	}
	c := &comm{dev: dev, size: size, released: make(chan struct{})}
	c.idle.L, c.issueCalls = &c.mu, c.issue
	if err := c.connect(ctx, id, rank); err != nil {
		return nil, err
	}
	go c.watch()
	return c, nil
}

// checkEnvironment refuses the settings that override the configuration that deadlines depend on.
func checkEnvironment() error {
	for _, name := range []string{"NCCL_COMM_BLOCKING", "NCCL_COMM_SPLIT_SHARE_RESOURCES"} {
		if value := os.Getenv(name); value != "" {
			return errs.New(errs.Unsupported, "$%s is %s, and with it a context could not end a wait; unset it", name, value)
		}
	}
	return nil
}

func (c *comm) connect(ctx context.Context, id link.ID, rank int) error {
	made := new(struct{ guard, work handle })
	var pin runtime.Pinner // NCCL's threads write to made after their calls have returned
	pin.Pin(made)
	err := c.dev.Enter(func() error {
		started := initRank(&made.guard, c.size, id, rank, newConfig(0, 1))
		if err := made.guard.finish(ctx, started); err != nil {
			return err
		}
		return made.guard.finish(ctx, made.guard.clone(&made.work, rank, newConfig(1, 0)))
	})
	if err == nil {
		pin.Unpin()
		c.guard, c.work = made.guard, made.work
		return nil
	}
	go c.release(func() {
		defer pin.Unpin()
		made.guard.abort() // ends the thread that may yet make the child
		made.work.abort()
	})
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
