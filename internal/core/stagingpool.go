package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// Small copies have buffers of their own, so that many can be in flight without taking the large ones.
const (
	smallBufferBytes = 128 << 10
	smallBufferCount = 64
)

// A stagingPool is pinned memory that copies with pageable memory pass through. It grows on demand and is kept,
// since pinning costs more than the copy.
type stagingPool struct {
	dev                     *Device
	bufferBytes, maxBuffers int

	mu   sync.Mutex
	made int
	idle []*stagingBuffer // oldest first; a copy may still be in flight in each
}

// A stagingBuffer is pinned memory for one piece of a copy.
type stagingBuffer struct {
	backend.Mapping
	dev   *Device
	event backend.Event // follows the copy in flight, or zero
}

func (b *stagingBuffer) side() backend.Side { return backend.Side{Addr: b.Addr, Host: b.Host} }

// enqueue enqueues a copy into or out of the buffer.
func (b *stagingBuffer) enqueue(st *stream, t backend.Transfer) (err error) {
	if err = b.dev.be.Copy(st.handle, t); err == nil {
		b.event, err = st.record()
	}
	if err != nil {
		_ = st.waitIdle(backend.Library) // no event tells when the buffer is free; the first error is the one to tell
	}
	return err
}

func (b *stagingBuffer) wait(ctx context.Context, w backend.Waiter) error {
	if b.event == 0 {
		return nil
	}
	err := b.dev.waitEvent(ctx, b.event, w)
	if err == nil {
		b.clear()
	}
	return err
}

func (b *stagingBuffer) clear() {
	b.dev.recycle(b.event)
	b.event = 0
}

// free reports whether it is known that no copy is in flight in the buffer.
func (b *stagingBuffer) free() bool {
	if b.event == 0 {
		return true
	}
	done, _ := b.dev.be.EventDone(b.event, backend.Probe) // a fault shows in the copy that follows
	if done {
		b.clear()
	}
	return done
}

// take returns up to n buffers with no copy in flight, without waiting for any.
func (p *stagingPool) take(n int) ([]*stagingBuffer, error) {
	var err error
	buffers, grow := p.takeIdle(n)
	for ; grow > 0 && err == nil; grow-- {
		var m backend.Mapping
		if m, err = p.dev.be.AllocHost(p.bufferBytes, 0); err != nil {
			break
		}
		p.dev.be.Internal(m.Addr)
		buffers = append(buffers, &stagingBuffer{Mapping: m, dev: p.dev})
	}
	if grow > 0 {
		p.mu.Lock()
		p.made -= grow
		p.mu.Unlock()
	}
	if err != nil && !errors.Is(err, errs.OutOfMemory) { // a copy can do without pinned memory
		p.put(buffers)
		return nil, err
	}
	return buffers, nil
}

// makeFree sees to it that *b has no copy in flight. It waits for that copy only if the pool has no other buffer
// to give in exchange, since the copy may be behind any amount of earlier work.
func (p *stagingPool) makeFree(ctx context.Context, b **stagingBuffer) error {
	if (*b).free() {
		return nil
	}
	other, err := p.take(1)
	if len(other) == 0 {
		return cmp.Or(err, (*b).wait(ctx, backend.Library))
	}
	other[0], *b = *b, other[0]
	p.put(other)
	return nil
}

// takeIdle returns free buffers, and how many more the caller may make.
func (p *stagingPool) takeIdle(n int) (buffers []*stagingBuffer, grow int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for left := len(p.idle); left > 0 && len(buffers) < n; left-- {
		b := p.idle[0]
		if p.idle = slices.Delete(p.idle, 0, 1); b.free() {
			buffers = append(buffers, b)
		} else {
			p.idle = append(p.idle, b) // its stream may be held up for long
		}
	}
	grow = min(n-len(buffers), p.maxBuffers-p.made)
	p.made += grow
	return buffers, grow
}

func (p *stagingPool) put(buffers []*stagingBuffer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, buffers...)
}

// trim gives back the buffers that are not in use.
func (p *stagingPool) trim() (err error) {
	p.mu.Lock()
	var unused []*stagingBuffer
	p.idle = slices.DeleteFunc(p.idle, func(b *stagingBuffer) bool {
		free := b.free()
		if free {
			unused = append(unused, b)
		}
		return free
	})
	p.made -= len(unused)
	p.mu.Unlock()
	for _, b := range unused {
		err = cmp.Or(err, p.dev.be.FreeHost(b.Mapping))
	}
	return err
}
