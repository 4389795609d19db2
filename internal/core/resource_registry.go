package core

import (
	"slices"
	"sync"
)

// A registry lists resources that are not finished.
type registry struct {
	mu    sync.Mutex
	first *resource
}

func (g *registry) add(o *owner) {
	r := o.r
	if r.listedIn = g; o.gcSentinel != nil {
		r.owned = o.gcSentinel.self
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.next = g.first; r.next != nil {
		r.next.prev = r
	}
	g.first = r
}

func (g *registry) remove(r *resource) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.prev != nil {
		r.prev.next = r.next
	} else {
		g.first = r.next
	}
	if r.next != nil {
		r.next.prev = r.prev
	}
	r.prev, r.next = nil, nil
}

// all returns the resources, oldest first.
func (g *registry) all() []*resource {
	g.mu.Lock()
	defer g.mu.Unlock()
	var all []*resource
	for r := g.first; r != nil; r = r.next {
		all = append(all, r)
	}
	slices.Reverse(all)
	return all
}
