package core

import (
	"slices"
	"sync/atomic"
)

// A PendingError stands for work that the host may cut short, which a stream cannot tell from work that ended well.
// Until the doubt is settled, those who wait for the work ask whether it failed.
type PendingError struct {
	alarm   alarm
	failure func() error
	settled atomic.Bool
}

// NewPendingError returns a doubt that reports what failure returns.
func NewPendingError(failure func() error) *PendingError {
	d := &PendingError{failure: failure}
	d.alarm.onHost = d
	return d
}

// Clear makes the doubt report nothing from now on.
func (d *PendingError) Clear() { d.settled.Store(true) }

func (d *PendingError) report() error {
	if d.settled.Load() {
		return nil
	}
	return d.failure()
}

// AttachToStream makes the next Sync of s report the doubt. s is valid.
func (d *PendingError) AttachToStream(s *Stream) {
	if !s.st.pending.sift(d) {
		s.st.arm(nil, &d.alarm)
	}
}

// AttachToMemory makes the next download out of w's allocation report the doubt. s is valid, and writes w.
func (d *PendingError) AttachToMemory(s *Stream, w Window) {
	if w.size > 0 && w.alloc != nil && (!w.alloc.pending.sift(d) || s.st.capture != nil) {
		s.st.arm(&w.alloc.pending, &d.alarm)
	}
}

// sift reports whether d is due already. If not it drops the settled doubts, which would pile up where nobody reads them.
func (s *alarms) sift(d *PendingError) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.due, &d.alarm) {
		return true
	}
	s.due = slices.DeleteFunc(s.due, func(a *alarm) bool {
		other, ok := a.onHost.(*PendingError)
		return ok && other.settled.Load()
	})
	return false
}
