package core

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
)

// An ErrorRecord is what work on a device writes to an error slot on finding bad input that the host could not check.
// All zeros means no error. The first writer claims word 0 by compare-and-swap and then writes the rest.
type ErrorRecord [4]uint64

// An errorSlot is room for one ErrorRecord in device memory.
type errorSlot struct {
	mem      *Alloc
	describe func(ErrorRecord) error
	kept     sync.Once
	onHost   interface{ report() error } // if not nil, it stands in for the slot
}

// A lazyErrorSlot is made when it is first watched.
type lazyErrorSlot struct{ p atomic.Pointer[errorSlot] }

func (l *lazyErrorSlot) get() *errorSlot { return l.p.Load() }

func (l *lazyErrorSlot) read() error { return l.get().read() }

func (l *lazyErrorSlot) ensure(d *Device, describe func(ErrorRecord) error) (*errorSlot, error) {
	if l.get() == nil {
		slot, err := Allocate(d.side, Request{Size: elem.Size[ErrorRecord](), Zero: true, internal: true})
		if err != nil {
			return nil, err
		}
		l.p.CompareAndSwap(nil, &errorSlot{mem: slot, describe: describe}) // the collector frees slots
	}
	return l.get(), nil
}

// read returns the error that the slot holds, and clears it. It sees the work that the caller has waited for.
func (a *errorSlot) read() error {
	if a == nil {
		return nil
	}
	if a.onHost != nil {
		return a.onHost.report()
	}
	side := a.mem.r.dev.side
	c, err := beginWith(side, []Use{{Mem: a.mem.Window()}})
	if err != nil {
		return err
	}
	defer c.end()
	report := new(ErrorRecord)
	t := backend.Transfer{Dst: backend.Side{Host: elem.BytesOf(report)}, Src: backend.Side{Addr: a.mem.addr}, Width: a.mem.size, Height: 1}
	if err := c.st.copyUnstaged(t, backend.Library); err != nil || report[0] == 0 {
		return err
	}
	return cmp.Or(a.describe(*report), Zero(side, a.mem.Window()), c.st.waitIdle(backend.Library))
}

// errorSlotSet is a set of error slots that are due to be read.
type errorSlotSet struct {
	mu  sync.Mutex
	due []*errorSlot
}

func (s *errorSlotSet) add(all ...*errorSlot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range all {
		if !slices.Contains(s.due, a) {
			s.due = append(s.due, a)
		}
	}
}

func (s *errorSlotSet) take() []*errorSlot {
	s.mu.Lock()
	defer s.mu.Unlock()
	due := s.due
	s.due = nil
	return due
}

// readAfter calls wait and then reads the error slots that were due before it. Those that it does not get to stay due.
func (s *errorSlotSet) readAfter(wait func() error) error {
	due := s.take()
	err := wait()
	for len(due) > 0 && err == nil {
		err, due = due[0].read(), due[1:]
	}
	if len(due) > 0 {
		s.add(due...)
	}
	return err
}

// A deferredCheck makes an error slot due in a set, or if that is nil, on the stream that launches the graph.
type deferredCheck struct {
	set       *errorSlotSet
	errorSlot *errorSlot
}

// checkLater makes a, which may be nil, due in set; on a stream that records, at every launch of the graph.
func (st *stream) checkLater(set *errorSlotSet, a *errorSlot) {
	switch {
	case a == nil:
	case st.capture != nil:
		st.capture.checkLater(deferredCheck{set, a})
	case set == nil:
		st.pending.add(a)
	default:
		set.add(a)
	}
}

// WithErrorSlots runs enqueue, which gives s work that may write an ErrorRecord to both slots; it must use them as it does any
// other memory. describe, which must be the same at every call, turns a report into the error that the next Sync
// of s and the next download out of dst's allocation return. dst is not empty.
func WithErrorSlots(s *Stream, dst Window, describe func(ErrorRecord) error, enqueue func(streamSlot, bufferSlot Window) error) error {
	st, err := s.enter()
	if err != nil {
		return err
	}
	defer st.leave()
	if err := Check(s, Use{"dst", dst, Write}); err != nil {
		return err
	}
	onStream, err := st.errorSlot.ensure(st.dev, describe)
	if err != nil {
		return err
	}
	if st.permanent {
		onStream.kept.Do(onStream.mem.keepUntilExit)
	}
	onBuffer, err := dst.alloc.errorSlot.ensure(st.dev, describe)
	if err != nil {
		return err
	}
	if err := enqueue(onStream.mem.Window(), onBuffer.mem.Window()); err != nil {
		return err
	}
	st.checkLater(nil, onStream)
	return nil
}
