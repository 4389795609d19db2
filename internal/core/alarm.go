package core

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
)

// A ErrorRecord is what work on a device writes to an alarm's slot on finding bad input that the host could not check.
// All zeros means no error. The first writer claims word 0 by compare-and-swap and then writes the rest.
type ErrorRecord [4]uint64

// An alarm is a slot for one ErrorRecord in device memory.
type alarm struct {
	slot     *Alloc
	describe func(ErrorRecord) error
	kept     sync.Once
	onHost   interface{ report() error } // if not nil, it stands in for the slot
}

// A lazyAlarm is made when it is first watched.
type lazyAlarm struct{ p atomic.Pointer[alarm] }

func (l *lazyAlarm) get() *alarm { return l.p.Load() }

func (l *lazyAlarm) read() error { return l.get().read() }

func (l *lazyAlarm) ensure(d *Device, describe func(ErrorRecord) error) (*alarm, error) {
	if l.get() == nil {
		slot, err := Allocate(d.side, Request{Size: elem.Size[ErrorRecord](), Zero: true, internal: true})
		if err != nil {
			return nil, err
		}
		l.p.CompareAndSwap(nil, &alarm{slot: slot, describe: describe}) // the collector frees slots
	}
	return l.get(), nil
}

// read returns the error that the slot holds, and clears it. It sees the work that the caller has waited for.
func (a *alarm) read() error {
	if a == nil {
		return nil
	}
	if a.onHost != nil {
		return a.onHost.report()
	}
	side := a.slot.r.dev.side
	c, err := beginWith(side, []Use{{Mem: a.slot.Window()}})
	if err != nil {
		return err
	}
	defer c.end()
	report := new(ErrorRecord)
	t := backend.Transfer{Dst: backend.Side{Host: elem.BytesOf(report)}, Src: backend.Side{Addr: a.slot.addr}, Width: a.slot.size, Height: 1}
	if err := c.st.direct(t, backend.Library); err != nil || report[0] == 0 {
		return err
	}
	return cmp.Or(a.describe(*report), Zero(side, a.slot.Window()), c.st.outlast(backend.Library))
}

// alarms is a set of alarms that are due to be read.
type alarms struct {
	mu  sync.Mutex
	due []*alarm
}

func (s *alarms) add(all ...*alarm) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range all {
		if !slices.Contains(s.due, a) {
			s.due = append(s.due, a)
		}
	}
}

func (s *alarms) take() []*alarm {
	s.mu.Lock()
	defer s.mu.Unlock()
	due := s.due
	s.due = nil
	return due
}

// readAfter calls wait and then reads the alarms that were due before it. Those that it does not get to stay due.
func (s *alarms) readAfter(wait func() error) error {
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

// An arming makes an alarm due in a set, or if that is nil, on the stream that launches the graph.
type arming struct {
	set   *alarms
	alarm *alarm
}

// arm makes a, which may be nil, due in set; on a stream that records, at every launch of the graph.
func (st *stream) arm(set *alarms, a *alarm) {
	switch {
	case a == nil:
	case st.capture != nil:
		st.capture.arm(arming{set, a})
	case set == nil:
		st.pending.add(a)
	default:
		set.add(a)
	}
}

// WithErrorSlots runs enqueue, which gives s work that may write a ErrorRecord to both slots; it must use them as it does any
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
	onStream, err := st.alarm.ensure(st.dev, describe)
	if err != nil {
		return err
	}
	if st.permanent {
		onStream.kept.Do(onStream.slot.keepForGood)
	}
	onBuffer, err := dst.alloc.alarm.ensure(st.dev, describe)
	if err != nil {
		return err
	}
	if err := enqueue(onStream.slot.Window(), onBuffer.slot.Window()); err != nil {
		return err
	}
	st.arm(nil, onStream)
	return nil
}
