package nccl

import (
	"context"
	"sync/atomic"
)

// A mutex is a lock for which a context can end the wait. A channel alone would be one, but is a tenth of a small call.
type mutex struct {
	state    atomic.Int32
	released chan struct{} // wakes one waiter, or the next to come
}

// The states of a mutex.
const (
	mutexFree = iota
	mutexHeld
	mutexContended // held, and somebody may be waiting
)

func newMutex() *mutex { return &mutex{released: make(chan struct{}, 1)} }

func (m *mutex) lock(ctx context.Context) error {
	if m.state.CompareAndSwap(mutexFree, mutexHeld) {
		return nil
	}
	for m.state.Swap(mutexContended) != mutexFree {
		select {
		case <-m.released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (m *mutex) unlock() {
	if m.state.Swap(mutexFree) == mutexContended {
		select {
		case m.released <- struct{}{}:
		default:
		}
	}
}
