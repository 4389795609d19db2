package core

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// Small copies have slots of their own, so that many can be in flight without taking the large ones.
const (
	smallSlotBytes = 128 << 10
	smallSlots     = 64
)

// A ring is pinned memory that copies with plain slices pass through. It grows on demand and is kept,
// since pinning costs more than the copy.
type ring struct {
	dev                 *Device
	slotBytes, maxSlots int

	mu   sync.Mutex
	made int
	idle []*slot // oldest first; a copy may still be in flight in each
}

type slot struct {
	backend.Mapping
	dev   *Device
	event backend.Event // follows the copy in flight, or zero
}

func (s *slot) side() backend.Side { return backend.Side{Addr: s.Addr, Host: s.Host} }

// send enqueues a copy into or out of the slot.
func (s *slot) send(st *stream, t backend.Transfer) (err error) {
	if err = s.dev.be.Copy(st.handle, t); err == nil {
		s.event, err = st.record()
	}
	if err != nil {
		_ = st.outlast(backend.Library) // no event tells when the slot is free; the first error is the one to tell
	}
	return err
}

func (s *slot) wait(w backend.Waiter) error {
	if s.event == 0 {
		return nil
	}
	err := s.dev.be.SyncEvent(s.event, w)
	if err == nil {
		s.clear()
	}
	return err
}

func (s *slot) clear() {
	s.dev.recycle(s.event)
	s.event = 0
}

// free reports whether no copy is in flight in the slot.
func (s *slot) free() (bool, error) {
	if s.event == 0 {
		return true, nil
	}
	done, err := s.dev.be.EventDone(s.event, backend.Library)
	if done {
		s.clear()
	}
	return done, err
}

// take returns up to n slots with no copy in flight, without waiting for any.
func (r *ring) take(n int) ([]*slot, error) {
	slots, grow, err := r.takeIdle(n)
	for ; grow > 0 && err == nil; grow-- {
		var m backend.Mapping
		if m, err = r.dev.be.AllocHost(r.slotBytes, 0); err != nil {
			break
		}
		r.dev.be.Internal(m.Addr)
		slots = append(slots, &slot{Mapping: m, dev: r.dev})
	}
	if grow > 0 {
		r.mu.Lock()
		r.made -= grow
		r.mu.Unlock()
	}
	if err != nil && !errors.Is(err, errs.OutOfMemory) { // a copy can do without pinned memory
		r.put(slots)
		return nil, err
	}
	return slots, nil
}

// takeIdle returns free slots, and how many more the caller may make.
func (r *ring) takeIdle(n int) (slots []*slot, grow int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := 0; i < len(r.idle) && len(slots) < n; {
		free, err := r.idle[i].free()
		switch {
		case err != nil:
			return slots, 0, err
		case free:
			slots = append(slots, r.idle[i])
			r.idle = slices.Delete(r.idle, i, i+1)
		case r.made < r.maxSlots:
			i = len(r.idle) // the younger ones are probably busy too
		default:
			i++
		}
	}
	grow = min(n-len(slots), r.maxSlots-r.made)
	r.made += grow
	return slots, grow, nil
}

func (r *ring) put(slots []*slot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, slots...)
}

// trim gives back the slots that are not in use.
func (r *ring) trim() (err error) {
	r.mu.Lock()
	var unused []*slot
	r.idle = slices.DeleteFunc(r.idle, func(s *slot) bool {
		free, _ := s.free() // a slot in doubt is kept
		if free {
			unused = append(unused, s)
		}
		return free
	})
	r.made -= len(unused)
	r.mu.Unlock()
	for _, s := range unused {
		err = cmp.Or(err, r.dev.be.FreeHost(s.Mapping))
	}
	return err
}
