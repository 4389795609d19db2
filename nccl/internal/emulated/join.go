// Package emulated makes links among the emulated GPUs, or CPU ranks, of one process.
//
// A submission waits on the host until its calls have met those of the other ranks. Whoever completes a meeting
// enqueues it on all of their streams, as copies, events and Go code that the emulator checks like any
// others. Since every wait is in view, a disagreement or a deadlock is found as soon as it arises.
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

// mu guards all worlds at once, because a group may span several.
var mu sync.Mutex

// forming holds the worlds whose ID still admits ranks.
var forming = map[link.ID]*world{}

// A world is the ranks of one communicator.
type world struct {
	size   int // as the first to join gave it
	ranks  map[int]*rank
	formed chan struct{}
	err    error // why it did not form
}

// NewID opens a world.
func (Transport) NewID(backend.Device) (id link.ID, _ error) {
	_, _ = rand.Read(id[:]) // never fails
	mu.Lock()
	defer mu.Unlock()
	forming[id] = &world{ranks: map[int]*rank{}, formed: make(chan struct{})}
	return id, nil
}

// Join fails for all ranks if it fails for one.
func (Transport) Join(ctx context.Context, dev backend.Device, id link.ID, index, size int) (link.Link, error) {
	mu.Lock()
	defer mu.Unlock()
	w := forming[id]
	if w == nil {
		return nil, errs.New(errs.Argument, "the ID has been used, or is from another process; emulated ranks share one process and a new ID")
	}
	r := &rank{world: w, index: index, dev: dev}
	if err := w.admit(r, size); err != nil || len(w.ranks) == size {
		w.conclude(id, err)
	} else if err := await(ctx, w.formed); err != nil {
		w.conclude(id, fmt.Errorf("rank %d of %d has not joined: %w", w.absent(), size, err))
	}
	if w.err != nil {
		return nil, w.err
	}
	return r, nil
}

func (w *world) admit(r *rank, size int) error {
	for _, other := range w.ranks {
		switch traits := r.dev.Traits(); {
		case size != w.size:
			return errs.New(link.ErrMismatch, "rank %d joins %d ranks, but rank %d joins %d", r.index, size, other.index, w.size)
		case w.ranks[r.index] != nil:
			return errs.New(link.ErrMismatch, "rank %d joins twice", r.index)
		case traits.Family != other.dev.Traits().Family:
			return errs.New(errs.WrongDevice, "the devices of ranks %d and %d cannot wait for each other; take them from one call of NewGPUs", other.index, r.index)
		case r.dev == other.dev && !traits.RunsGo:
			return errs.New(errs.WrongDevice, "ranks %d and %d are on one GPU, which NCCL refuses", other.index, r.index)
		}
	}
	w.size, w.ranks[r.index] = size, r
	return nil
}

// conclude ends the joining, unless that has been done.
func (w *world) conclude(id link.ID, err error) {
	if forming[id] == w {
		delete(forming, id)
		w.err = err
		close(w.formed)
	}
}

func (w *world) absent() int {
	index := 0
	for w.ranks[index] != nil {
		index++
	}
	return index
}

// patience bounds a wait whose context has no deadline. A rank that never calls cannot be told from a slow one.
var patience = time.Minute

// await lets go of mu until done is closed, ctx ends or the patience runs out.
func await(ctx context.Context, done <-chan struct{}) error {
	limit := patience
	mu.Unlock()
	defer mu.Lock()
	var tired <-chan time.Time
	if _, bounded := ctx.Deadline(); !bounded {
		tired = time.After(limit)
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-tired:
		return errs.New(link.ErrMismatch, "it did not come within %v; each rank needs a goroutine of its own unless "+
			"their calls are in one Group, and a longer wait needs a context with a deadline", limit)
	}
}
