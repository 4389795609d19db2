// Package emulated makes links among the emulated GPUs, or CPU ranks, of one process.
//
// A submission waits on the host until the other ranks have made the matching calls. The last rank to call
// enqueues the operation on all of their streams, as copies, events and Go code that the emulator checks like any
// others. Since this package sees every wait, a disagreement or a deadlock is found as soon as it arises.
package emulated

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// Transport is the [link.Transport] of devices on the host.
type Transport struct{}

// mu guards all communicators at once, because a group may span several.
var mu sync.Mutex

// joining holds the communicators whose ID still admits ranks.
var joining = map[link.ID]*communicator{}

// A communicator is the state that its ranks share.
type communicator struct {
	size   int // as the first to join gave it
	ranks  map[int]*rank
	joined chan struct{}
	err    error // why the join failed
}

// NewID opens a communicator.
func (Transport) NewID(backend.Device) (id link.ID, _ error) {
	_, _ = rand.Read(id[:]) // never fails
	mu.Lock()
	defer mu.Unlock()
	joining[id] = &communicator{ranks: map[int]*rank{}, joined: make(chan struct{})}
	return id, nil
}

// NeedsPeerAccess is false, since the data passes through the host.
func (Transport) NeedsPeerAccess() bool { return false }

// Join fails for all ranks if it fails for one.
func (Transport) Join(ctx context.Context, dev backend.Device, id link.ID, index, size int) (link.Link, error) {
	mu.Lock()
	defer mu.Unlock()
	c := joining[id]
	if c == nil {
		return nil, errs.New(errs.Argument, "the ID has been used, or is from another process; emulated ranks share one process and a new ID")
	}
	r := &rank{comm: c, index: index, dev: dev}
	if err := c.admit(r, size); err != nil || len(c.ranks) == size {
		c.finishJoin(id, err)
	} else if err := await(ctx, c.joined); err != nil {
		c.finishJoin(id, fmt.Errorf("rank %d of %d has not joined: %w", c.firstAbsentRank(), size, err))
	}
	if c.err != nil {
		return nil, c.err
	}
	return r, nil
}

func (c *communicator) admit(r *rank, size int) error {
	for _, other := range c.ranks {
		switch traits := r.dev.Traits(); {
		case size != c.size:
			return errs.New(link.ErrMismatch, "rank %d joins %d ranks, but rank %d joins %d", r.index, size, other.index, c.size)
		case c.ranks[r.index] != nil:
			return errs.New(link.ErrMismatch, "rank %d joins twice", r.index)
		case traits.Family != other.dev.Traits().Family:
			return errs.New(errs.WrongDevice, "the devices of ranks %d and %d cannot wait for each other; take them from one call of NewGPUs", other.index, r.index)
		case r.dev == other.dev && !traits.RunsGo:
			return errs.New(errs.WrongDevice, "ranks %d and %d are on one GPU, which NCCL refuses", other.index, r.index)
		}
	}
	c.size, c.ranks[r.index] = size, r
	return nil
}

// finishJoin ends the joining, unless that has been done.
func (c *communicator) finishJoin(id link.ID, err error) {
	if joining[id] == c {
		delete(joining, id)
		c.err = err
		close(c.joined)
	}
}

func (c *communicator) firstAbsentRank() int {
	index := 0
	for c.ranks[index] != nil {
		index++
	}
	return index
}

// defaultTimeout bounds a wait whose context has no deadline. A rank that never calls cannot be told from a slow one.
var defaultTimeout = time.Minute

// await releases mu until done is closed, ctx ends or defaultTimeout has passed.
func await(ctx context.Context, done <-chan struct{}) error {
	limit := defaultTimeout
	mu.Unlock()
	defer mu.Lock()
	var timeout <-chan time.Time
	if _, bounded := ctx.Deadline(); !bounded {
		timeout = time.After(limit)
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-timeout:
		return errs.New(link.ErrMismatch, "it did not come within %v; each rank needs a goroutine of its own unless "+
			"their calls are in one Group, and a longer wait needs a context with a deadline", limit)
	}
}
