package core

import (
	"cmp"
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

func (b *stagingBuffer) wait(w backend.Waiter) error {
	if b.event == 0 {
		return nil
	}
	err := b.dev.be.SyncEvent(b.event, w)
	if err == nil {
		b.clear()
	}
	return err
}

func (b *stagingBuffer) clear() {
	b.dev.recycle(b.event)
	b.event = 0
}

// free reports whether no copy is in flight in the buffer.
func (b *stagingBuffer) free() (bool, error) {
	if b.event == 0 {
		return true, nil
	}
	done, err := b.dev.be.EventDone(b.event, backend.Library)
	if done {
		b.clear()
	}
	return done, err
}

// take returns up to n buffers with no copy in flight, without waiting for any.
func (p *stagingPool) take(n int) ([]*stagingBuffer, error) {
	buffers, grow, err := p.takeIdle(n)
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

// takeIdle returns free buffers, and how many more the caller may make.
func (p *stagingPool) takeIdle(n int) (buffers []*stagingBuffer, grow int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := 0; i < len(p.idle) && len(buffers) < n; {
		free, err := p.idle[i].free()
		switch {
		case err != nil:
			return buffers, 0, err
		case free:
			buffers = append(buffers, p.idle[i])
			p.idle = slices.Delete(p.idle, i, i+1)
		case p.made < p.maxBuffers:
			i = len(p.idle) // the younger ones are probably busy too
		default:
			i++
		}
	}
	grow = min(n-len(buffers), p.maxBuffers-p.made)
	p.made += grow
	return buffers, grow, nil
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
		free, _ := b.free() // a buffer whose state is unknown is kept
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
