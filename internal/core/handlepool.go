package core

import "sync"

// A handlePool keeps a back end's idle handles for reuse.
type handlePool[H ~uintptr] struct {
	mu   sync.Mutex
	idle []H
}

// pop returns the handle that was pushed last, if there is one.
func (p *handlePool[H]) pop() (handle H, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := len(p.idle) - 1
	if n < 0 {
		return 0, false
	}
	handle, p.idle = p.idle[n], p.idle[:n]
	return handle, true
}

// push keeps the handle, unless the pool has that many already. It reports whether it did.
func (p *handlePool[H]) push(handle H, most int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) >= most {
		return false
	}
	p.idle = append(p.idle, handle)
	return true
}
