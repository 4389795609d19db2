package host

import (
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/callsite"
)

// A work is something that a stream does. It never changes, so a graph can enqueue it many times.
type work struct {
	what  string // for messages, such as "a copy"
	from  callsite.Stack
	needs []*region // those that it is known to use
	// run does the work, without the lock, and on the emulator tells what it touched.
	run func() ([]access, *backend.Error)
}

// A task is an entry in a stream's queue. Exactly one of work, call, after and free is set.
type task struct {
	*taskRecord
	clock clock // what it follows on other streams

	work  *work
	call  func()
	after *mark
	free  *region
}

type stream struct {
	dev      *Device
	name     string
	progress sync.Cond

	queue          []*task // the first may be running
	enqueued, done uint64  // ticks: the nth task of a stream has tick n
	wanted         uint64  // the last tick that is to run now
	running        bool
	waiters        map[*stream]bool // streams that are not running, and whose next task waits for this one
	calls          []uint64         // the ticks of the host functions in the queue
	capture        *capture         // not nil while it records a graph

	clock      clock
	observed   uint64
	unobserved []*taskRecord

	unreported []unreportedFault // oldest first
}

// submit gives s work, or adds that to the graph that s records.
func (s *stream) submit(w *work) {
	if s.dev.strict && w.from == nil {
		w.from = callsite.Here()
	}
	if s.capture != nil {
		s.capture.works = append(s.capture.works, w)
		return
	}
	s.enqueue(&task{work: w})
}

func (s *stream) enqueue(t *task) {
	const mostDeferred, mostQueued = 1024, 8192
	w := s.dev.machine
	w.now++
	s.enqueued++
	t.taskRecord, t.clock = &taskRecord{stream: s, tick: s.enqueued, enqueuedAt: w.now, source: t.work}, s.clock
	s.queue = append(s.queue, t)
	if len(s.queue) == 1 {
		w.activate(s)
	}
	if t.call != nil {
		s.calls = append(s.calls, t.tick)
	}
	// A program may wait for a host function by its own means.
	if !w.strict || t.call != nil || len(s.queue) > mostDeferred {
		s.startUntil(t.tick)
	}
	s.runFreesAndWaits()
	if len(s.queue) > mostQueued && !t.behindHostFunc() {
		s.runUntil(t.tick - mostDeferred)
	}
}

// activate lists a stream as busy. Only so many streams have their work put off, since every wait looks at them all.
func (mc *machine) activate(s *stream) {
	const mostDeferred = 256
	if mc.activations++; mc.activations%mostDeferred == 0 && len(mc.runnable) > mostDeferred {
		for other := range mc.runnable {
			other.startUntil(other.enqueued)
		}
	}
	mc.busy[s], mc.runnable[s] = true, true
}

// behindHostFunc reports whether t follows a host function that has not returned, and which may wait for anything.
func (t *task) behindHostFunc() bool {
	blocks := func(s *stream, tick uint64) bool { return len(s.calls) > 0 && s.calls[0] <= tick }
	for s, tick := range t.clock {
		if blocks(s, tick) {
			return true
		}
	}
	return blocks(t.stream, t.tick)
}

// startUntil lets the stream run up to tick.
func (s *stream) startUntil(tick uint64) {
	s.wanted = max(s.wanted, tick)
	if !s.running && s.done < s.wanted {
		s.running = true
		go s.runQueue()
	}
}

// runUntil runs the stream up to tick. It gives up the lock meanwhile.
func (s *stream) runUntil(tick uint64) {
	s.startUntil(tick)
	for s.done < tick {
		s.progress.Wait()
	}
}

func (s *stream) runQueue() {
	w := s.dev.machine
	w.mu.Lock()
	defer w.mu.Unlock()
	for s.done < s.wanted {
		t := s.queue[0]
		blocked := t.work == nil && t.behindHostFunc()
		if blocked {
			delete(w.runnable, s)
		}
		s.perform(t)
		if blocked {
			w.runnable[s] = true
		}
		s.pop()
	}
	s.running = false
	s.runFreesAndWaits()
	s.resumeWaiters()
}

// resumeWaiters lets the streams that stopped at a wait for s see whether that is over.
func (s *stream) resumeWaiters() {
	waiters := s.waiters
	s.waiters = nil
	for other := range waiters {
		other.runFreesAndWaits()
	}
}

// runFreesAndWaits does at once what a program cannot see being put off, so that freed memory does not pile up.
func (s *stream) runFreesAndWaits() {
	before := s.done
	for !s.running && len(s.queue) > 0 && s.queue[0].work == nil && s.queue[0].call == nil {
		t := s.queue[0]
		if t.after != nil && !t.after.done() {
			other := t.after.stream
			if other.waiters == nil {
				other.waiters = map[*stream]bool{}
			}
			other.waiters[s] = true
			break
		}
		s.perform(t)
		s.pop()
	}
	if s.done > before {
		s.resumeWaiters()
	}
}

func (s *stream) pop() {
	if s.queue[0].call != nil {
		s.calls = s.calls[1:]
	}
	s.queue[0], s.queue = nil, s.queue[1:]
	if s.done++; len(s.queue) == 0 {
		delete(s.dev.busy, s)
		delete(s.dev.runnable, s)
	}
	s.progress.Broadcast()
}

func (s *stream) perform(t *task) {
	d := s.dev
	switch {
	case t.free != nil:
		d.remove(t.free)
	case t.after != nil:
		t.after.stream.runUntil(t.after.tick)
		if err := t.after.fault(); err != nil { // what follows would work on wrong data
			t.fail(err)
		}
	case d.fault != nil:
	case t.call != nil:
		d.observe(mark{s, t.tick, t.clock}) // the function may tell the program that the stream got here
		d.mu.Unlock()
		defer d.mu.Lock()
		var call sync.WaitGroup
		call.Go(t.call) // it may end its goroutine, as a test's Fatal does
		call.Wait()
	default:
		s.run(t)
	}
}

func (s *stream) run(t *task) {
	d := s.dev
	d.mu.Unlock()
	if d.strict {
		d.serial.Lock()
		defer d.serial.Unlock()
	}
	touched, err := t.work.run()
	d.mu.Lock()
	if err != nil {
		t.fail(err)
	} else if d.strict {
		d.remember(t, touched)
	}
}

// flush runs every stream up to its last task that is chosen and not held up.
func (mc *machine) flush(chosen func(*task) bool) {
	var due []*taskRecord
	for s := range mc.runnable {
		for _, t := range slices.Backward(s.queue) {
			if chosen(t) && !t.behindHostFunc() {
				due = append(due, t.taskRecord)
				break
			}
		}
	}
	slices.SortFunc(due, func(a, b *taskRecord) int { return int(a.enqueuedAt - b.enqueuedAt) })
	for _, t := range due {
		t.stream.runUntil(t.tick)
	}
}
