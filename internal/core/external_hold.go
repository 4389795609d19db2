package core

import (
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
)

// A Hold keeps a stream, an external object and memory from the check until Release, which follows the enqueueing.
// It is [Do] for work that is enqueued together with other work, or later.
type Hold struct {
	s      *Stream
	c      *call    // nil while a stream that records is paused
	paused []*Lease // to be held again by Resume
}

// Hold checks and holds what work on s is going to use. s is on the object's device.
func (x *External) Hold(s *Stream, uses ...Use) (Hold, error) {
	c, err := beginWith(s, uses)
	if err != nil {
		return Hold{}, err
	}
	open, err := c.holdResource(&x.owner)
	if !open {
		err = x.errClosed
	}
	if err != nil {
		c.end()
		return Hold{}, err
	}
	return Hold{s: s, c: c}, nil
}

// Handle returns the back end's handle of the stream, which is valid even if that has been closed since.
func (h *Hold) Handle() backend.Stream { return h.s.st.handle }

// Pause must come before the program runs again. The end of a lease or of a recording waits for all holds
// on it, and so would wait for ever: Pause lets go of those, and Resume fails if they have ended.
func (h *Hold) Pause() {
	if h.c.st.capture != nil {
		h.c.end() // the recording keeps the object and the memory
		h.c = nil
		return
	}
	h.paused = slices.Clone(h.c.leases)
	for _, l := range h.paused {
		l.release()
	}
	clear(h.c.leases)
	h.c.leases = h.c.leases[:0]
}

// Resume undoes Pause.
func (h *Hold) Resume() (err error) {
	if h.c == nil {
		h.c, err = begin(h.s)
		return err
	}
	for _, l := range h.paused {
		if err := l.hold(); err != nil {
			return err
		}
		h.c.leases = append(h.c.leases, l)
	}
	return nil
}

// Release ends the hold.
func (h *Hold) Release() {
	if h.c != nil {
		h.c.end()
	}
	*h = Hold{}
}
