package core

import (
	"slices"
	"sync/atomic"
)

// A Doubt stands for work that the host may cut short, which a stream cannot tell from work that ended well.
// Until the doubt is settled, those who wait for the work ask whether it failed.
type Doubt struct {
	alarm   alarm
	failure func() error
	settled atomic.Bool
}

// NewDoubt returns a doubt that reports what failure returns.
func NewDoubt(failure func() error) *Doubt {
	d := &Doubt{failure: failure}
	d.alarm.onHost = d
	return d
}

// Settle makes the doubt report nothing from now on.
func (d *Doubt) Settle() { d.settled.Store(true) }

func (d *Doubt) report() error {
	if d.settled.Load() {
		return nil
	}
	return d.failure()
}

// CastOnStream makes the next Sync of s report the doubt. s is valid.
func (d *Doubt) CastOnStream(s *Stream) {
	if !s.st.pending.sift(d) {
		s.st.arm(nil, &d.alarm)
	}
}

// CastOnMemory makes the next download out of w's allocation report the doubt. s is valid, and writes w.
func (d *Doubt) CastOnMemory(s *Stream, w Window) {
	if w.size > 0 && w.alloc != nil && (!w.alloc.pending.sift(d) || s.st.capture != nil) {
		s.st.arm(&w.alloc.pending, &d.alarm)
	}
}

// sift reports whether d is due already. If not it drops the settled doubts, which would pile up where nobody reads them.
func (s *alarms) sift(d *Doubt) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.due, &d.alarm) {
		return true
	}
	s.due = slices.DeleteFunc(s.due, func(a *alarm) bool {
		other, ok := a.onHost.(*Doubt)
		return ok && other.settled.Load()
	})
	return false
}
