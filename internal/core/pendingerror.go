package core

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A PendingError stands for work that the host may cut short, which a stream cannot tell from work that ended well.
// Until it is cleared, those who wait for the work ask whether it failed.
type PendingError struct {
	failure func() error
	cleared atomic.Bool
}

// NewPendingError returns a pending error that reports what failure returns.
func NewPendingError(failure func() error) *PendingError { return &PendingError{failure: failure} }

// Clear makes it report nothing from now on.
func (p *PendingError) Clear() { p.cleared.Store(true) }

// AttachToStream makes the next Sync of s report it. The caller holds s.
func (p *PendingError) AttachToStream(s *Stream) {
	if rec := s.recording(); rec != nil && !rec.foreign {
		rec.atLaunch(nil, func(st *stream) { st.pending.add(p) })
		return
	}
	s.st.base().pending.add(p)
}

// AttachToMemory makes the next download out of w's allocation report it. The caller holds s, which writes w.
func (p *PendingError) AttachToMemory(s *Stream, w Window) {
	if w.size == 0 || w.alloc == nil {
		return
	}
	set := &w.alloc.pending
	if rec := s.recording(); rec != nil && !rec.foreign {
		rec.atLaunch(nil, func(*stream) { set.add(p) })
		return
	}
	set.add(p)
}

// A pendingSet is the pending errors of a stream or an allocation.
type pendingSet struct {
	used    atomic.Bool
	mu      sync.Mutex
	entries []pendingEntry
}

type pendingEntry struct {
	*PendingError
	first, last uint64 // the ticks at which it was attached
}

// add also drops those that are cleared, which would pile up where nobody takes them.
func (s *pendingSet) add(p *PendingError) {
	if !s.used.Load() {
		s.used.Store(true)
	}
	s.mu.Lock()
	at := tick()
	for i := range s.entries {
		if s.entries[i].PendingError == p {
			s.entries[i].last = at
			s.mu.Unlock()
			return
		}
	}
	s.entries = append(slices.DeleteFunc(s.entries, func(e pendingEntry) bool { return e.cleared.Load() }), pendingEntry{p, at, at})
	s.mu.Unlock()
}

// take returns the first failure of the work that a wait that began at the ticket has waited for.
func (s *pendingSet) take(ticket uint64) error {
	for s.used.Load() {
		s.mu.Lock()
		i := slices.IndexFunc(s.entries, func(e pendingEntry) bool { return e.first <= ticket })
		if i < 0 {
			s.mu.Unlock()
			break
		}
		e := s.entries[i]
		if s.entries[i].first = e.last; e.last <= ticket {
			s.entries = slices.Delete(s.entries, i, i+1)
		}
		s.mu.Unlock()
		if !e.cleared.Load() {
			if err := e.failure(); err != nil {
				return err
			}
		}
	}
	return nil
}
