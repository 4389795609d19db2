package core

import (
	"slices"
	"sync/atomic"
)

// A PendingError stands for work that the host may cut short, which a stream cannot tell from work that ended well.
// Until the pending error is cleared, those who wait for the work ask whether it failed.
type PendingError struct {
	errorSlot errorSlot
	failure   func() error
	cleared   atomic.Bool
}

// NewPendingError returns a pending error that reports what failure returns.
func NewPendingError(failure func() error) *PendingError {
	d := &PendingError{failure: failure}
	d.errorSlot.onHost = d
	return d
}

// Clear makes the pending error report nothing from now on.
func (d *PendingError) Clear() { d.cleared.Store(true) }

func (d *PendingError) report() error {
	if d.cleared.Load() {
		return nil
	}
	return d.failure()
}

// AttachToStream makes the next Sync of s report the pending error. s is valid.
func (d *PendingError) AttachToStream(s *Stream) {
	if !s.st.pending.containsOrPrune(d) {
		s.st.checkLater(nil, &d.errorSlot)
	}
}

// AttachToMemory makes the next download out of w's allocation report the pending error. s is valid, and writes w.
func (d *PendingError) AttachToMemory(s *Stream, w Window) {
	if w.size > 0 && w.alloc != nil && (!w.alloc.pending.containsOrPrune(d) || s.st.capture != nil) {
		s.st.checkLater(&w.alloc.pending, &d.errorSlot)
	}
}

// containsOrPrune reports whether d is due already. If not it drops the cleared pending errors, which would pile up where nobody reads them.
func (s *errorSlotSet) containsOrPrune(d *PendingError) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.due, &d.errorSlot) {
		return true
	}
	s.due = slices.DeleteFunc(s.due, func(a *errorSlot) bool {
		other, ok := a.onHost.(*PendingError)
		return ok && other.cleared.Load()
	})
	return false
}
