package core

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// The host learns that work has ended by polling events. A stream that waited for them would hold one free behind
// another, and a GPU runs the host functions of all streams one at a time. So each stream has a queue of completions,
// of which only the first is polled. Each device has one goroutine that polls while any completion is urgent.
// The others wait until a call polls their stream, or until so many have gathered that the goroutine sweeps them all.

// A completion is something to do once a stream has reached a point.
type completion struct {
	event   backend.Event // the point; if zero, the end of all the stream's work
	recycle bool          // the event is the completion's own
	// waiter is Probe if the completion can wait until somebody polls the stream, and otherwise it is urgent.
	waiter backend.Waiter
	// done must not block or poll. ended is false if the driver would not tell whether the work has ended.
	done     func(ended bool)
	failures int
}

func (c *completion) urgent() bool { return c.waiter != backend.Probe }

// A completionQueue belongs to a stream. The poller's lock guards all but polling.
type completionQueue struct {
	polling sync.Mutex // held while completions are taken out and done
	queue   []*completion
	urgent  int
	sweepAt int // a sweep starts when the queue is leastSweep longer than this

	// Frees are many, so they are only counted. One completion covers all those so far when the stream is polled.
	freedBytes          int    // since the last such completion
	frees, freesCovered uint64 // all of them, and those that have had a completion
	freesEnded          uint64 // those that the stream is known to have passed
}

// A poller finds a device's completions that are due.
type poller struct {
	mu      sync.Mutex
	listed  map[*stream]bool // the streams with completions or frees
	urgent  map[*stream]bool
	sweepAt int  // a sweep starts when listed is leastSweep longer than this
	sweep   bool // all streams are to be polled once
	waiters int  // calls that wait for memory, for which all streams are polled
	running bool
}

const leastSweep = 64

// list notes that the stream has something to poll for. The caller holds the lock.
func (p *poller) list(st *stream) {
	if p.listed == nil {
		p.listed, p.urgent = map[*stream]bool{}, map[*stream]bool{}
	}
	p.listed[st] = true
	q := &st.completions
	if q.urgent > 0 {
		p.urgent[st] = true
	}
	if len(p.listed) > leastSweep+p.sweepAt || len(q.queue) > leastSweep+q.sweepAt {
		p.sweep = true
	}
	if q.urgent > 0 || p.sweep {
		p.start()
	}
}

func (p *poller) start() {
	if !p.running {
		p.running = true
		go p.run()
	}
}

func (p *poller) run() {
	const shortest, longest = 20 * time.Microsecond, 2 * time.Millisecond
	for sleep := shortest; ; sleep = min(2*sleep, longest) {
		streams, w := p.due()
		if len(streams) == 0 {
			return
		}
		start := time.Now()
		for _, st := range streams {
			if st.poll(w) {
				sleep = shortest
			}
		}
		time.Sleep(max(sleep, 3*time.Since(start))) // so it takes at most a quarter of a core
	}
}

// due returns the streams to poll next. If there are none, the goroutine must end.
func (p *poller) due() ([]*stream, backend.Waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	from, w := p.urgent, backend.Probe
	if p.sweep || p.waiters > 0 {
		from = p.listed
	}
	if p.waiters > 0 {
		w = backend.Background
	}
	if p.sweep {
		p.sweep, p.sweepAt = false, 2*len(p.listed)
	}
	p.running = len(from) > 0
	return slices.Collect(maps.Keys(from)), w
}

// watchAll has every stream polled until stop.
func (p *poller) watchAll() (stop func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiters++
	p.start()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.waiters--
	}
}

func (p *poller) streams() []*stream {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.listed))
}

// pollAll does the completions that are due on any stream.
func (p *poller) pollAll() {
	for _, st := range p.streams() {
		st.poll(backend.Probe)
	}
}

// onCompletion queues c.
func (st *stream) onCompletion(c *completion) {
	p, q := &st.dev.poller, &st.completions
	p.mu.Lock()
	defer p.mu.Unlock()
	q.queue = append(q.queue, c)
	if c.urgent() {
		q.urgent++
	}
	p.list(st)
	if p.waiters > 0 {
		p.start()
	}
}

// afterWork calls done once the stream's work so far has ended. A borrowed stream must be held.
func (st *stream) afterWork(w backend.Waiter, done func(ended bool)) {
	c := &completion{waiter: w, done: done}
	st.life.RLock()
	if !st.destroyed {
		c.event, _ = st.record() // without one, all of the stream's work stands for the point
		c.recycle = true
	}
	st.life.RUnlock()
	if c.event == 0 && st.borrowed { // whose owner may destroy it
		done(st.waitIdle(backend.BackgroundThenNotify) == nil)
		return
	}
	st.onCompletion(c)
}

// noteFree counts a free that the stream has been given. Its bytes are pending until the stream gets there.
func (st *stream) noteFree(bytes int) {
	p, q := &st.dev.poller, &st.completions
	p.mu.Lock()
	defer p.mu.Unlock()
	q.frees++
	if q.freedBytes += bytes; q.frees == q.freesCovered+1 {
		p.list(st)
	}
	if p.waiters > 0 {
		p.start()
	}
}

// coverFrees gives the frees so far a completion.
func (st *stream) coverFrees() {
	p, q := &st.dev.poller, &st.completions
	p.mu.Lock()
	bytes, frees, fresh := q.freedBytes, q.frees, q.frees > q.freesCovered
	q.freedBytes, q.freesCovered = 0, frees
	p.mu.Unlock()
	if !fresh {
		return
	}
	done := func(bool) {
		st.dev.budget.endPending(bytes)
		p.mu.Lock()
		defer p.mu.Unlock()
		q.freesEnded = max(q.freesEnded, frees)
	}
	if idle, _ := st.idle(backend.Probe); idle {
		done(true)
	} else {
		st.afterWork(backend.Probe, done)
	}
}

// poll does the stream's completions that are due, and reports whether there were any.
// w is Probe, or Background to have the emulator run the work.
func (st *stream) poll(w backend.Waiter) (progress bool) {
	const mostFailures = 3
	q := &st.completions
	q.polling.Lock()
	defer q.polling.Unlock()
	st.coverFrees()
	for c, asker := st.firstCompletion(nil, w); c != nil; c, asker = st.firstCompletion(c, w) {
		ended, err := st.reached(c.event, asker)
		if ended = ended || errors.Is(err, errs.Fault); !ended && err != nil {
			c.failures++
		}
		if !ended && c.failures < mostFailures {
			break
		}
		if ended {
			st.confirm(c.event)
		}
		if c.recycle {
			st.dev.recycle(c.event)
		}
		c.done(ended)
		progress = true
	}
	return progress
}

// firstCompletion drops finished, which is nil or heads the queue. It returns the new head, and the waiter to poll it as.
func (st *stream) firstCompletion(finished *completion, w backend.Waiter) (*completion, backend.Waiter) {
	p, q := &st.dev.poller, &st.completions
	p.mu.Lock()
	defer p.mu.Unlock()
	if finished != nil {
		q.queue[0], q.queue = nil, q.queue[1:]
		if finished.urgent() {
			q.urgent--
		}
	}
	if q.sweepAt = 2 * len(q.queue); q.urgent == 0 {
		delete(p.urgent, st)
	}
	switch {
	case len(q.queue) == 0:
		if q.frees == q.freesCovered {
			delete(p.listed, st)
			p.sweepAt = min(p.sweepAt, 2*len(p.listed))
		}
		return nil, w
	case q.queue[0].urgent():
		return q.queue[0], q.queue[0].waiter
	case q.urgent > 0:
		return q.queue[0], backend.Background
	}
	return q.queue[0], w
}

// confirm waits for an event that is known to have happened; zero is the last of a closed stream. The driver's pool
// gives freed memory back at a trim only if the host has waited for the free, and asking about it does not count.
func (st *stream) confirm(e backend.Event) {
	if e == 0 {
		st.life.RLock()
		e = st.last
		st.life.RUnlock()
	}
	if e != 0 {
		_ = st.dev.be.SyncEvent(e, backend.Probe) // a fault shows in the next call
	}
}

// reached reports whether the event of the stream has happened, or for none, whether all of its work has ended.
func (st *stream) reached(e backend.Event, w backend.Waiter) (bool, error) {
	if e == 0 {
		return st.idle(w)
	}
	return st.dev.be.EventDone(e, w)
}

// idle reports whether all the work of a stream that is not borrowed, open or closed, has ended.
func (st *stream) idle(w backend.Waiter) (bool, error) {
	st.life.RLock()
	defer st.life.RUnlock()
	switch {
	case !st.destroyed:
		return st.dev.be.StreamDone(st.handle, w)
	case st.last != 0:
		return st.dev.be.EventDone(st.last, w)
	}
	return true, nil
}
