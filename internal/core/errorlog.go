package core

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// An errorLog is the errors that a stream's kernels and host functions have reported.
type errorLog struct {
	st *stream
	// inUse keeps the queue from another stream until all the work that may write to it has ended.
	inUse resource

	queue     atomic.Pointer[queueMemory] // nil before the first kernel that reports, and after the stream
	mayPanic  atomic.Bool
	panicSeen atomic.Bool // a download has returned a panic, which the next launch is to mark as told

	mu        sync.Mutex
	entries   []*loggedError // oldest first
	readUpTo  uint64         // every launch before this tick has ended, and its record has been read
	overflows uint64
}

// A loggedError is told when a wait first returns it to the program. It is due to every wait that began after its
// launch and before it was told, so waits that overlap all return it, and later ones do not.
type loggedError struct {
	err            error
	launched, told uint64 // ticks; told is 0 until then
	panics         bool
	seen           bool // a download has returned it
}

func (e *loggedError) dueAt(ticket uint64) bool {
	return e.launched <= ticket && (e.told == 0 || ticket < e.told)
}

func (e *loggedError) tell() {
	if e.told == 0 {
		e.told = tick()
	}
}

// errorLog returns the stream's log, and makes it if need be. The caller holds the stream.
func (st *stream) errorLog() *errorLog {
	if l := st.log.Load(); l != nil {
		return l
	}
	l := &errorLog{st: st}
	r := &l.inUse
	r.dev, r.permanent, r.dispose, r.users = st.dev, st.permanent, l.giveBackQueue, r.inline[:0]
	r.finished.Add(1)
	st.log.CompareAndSwap(nil, l)
	return st.log.Load()
}

// useErrorQueue returns the queue of the call's stream, for a launch that may write to it.
func (c *call) useErrorQueue(panics bool) (*queueMemory, error) {
	l := c.st.base().errorLog()
	m := l.queue.Load()
	if m == nil {
		var err error
		if m, err = l.takeQueue(); err != nil {
			return nil, err
		}
	}
	if panics {
		l.beforeKernel()
	}
	if l.st.borrowed { // takeQueue lists any other stream as a user once, but a borrowed one needs an event for each use
		l.inUse.retain()
		c.held = append(c.held, &l.inUse)
		return m, c.track(&l.inUse)
	}
	return m, nil
}

func (l *errorLog) takeQueue() (*queueMemory, error) {
	d := l.st.dev
	var m *queueMemory
	err := d.retryOnOutOfMemory(l.st.ctx, func() (err error) {
		m, err = d.queues.take(d)
		return err
	})
	if err != nil {
		return nil, errs.In("memory for the stream's errors", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if other := l.queue.Load(); other != nil {
		d.queues.put(m)
		return other, nil
	}
	if !m.slotIsSet {
		on := l.st
		if on.borrowed { // which may be capturing
			on = d.side.st
		}
		if err = m.resetSlot(on, m.slot); err == nil && on != l.st {
			err = on.waitIdle(backend.Library)
		}
		if m.slotIsSet = err == nil; err != nil {
			d.queues.put(m)
			return nil, err
		}
	}
	if !l.st.borrowed {
		l.inUse.users = append(l.inUse.users, user{st: l.st})
	}
	m.log.Store(l)
	l.queue.Store(m)
	return m, nil
}

// closeErrorLog lets the stream's queue go once its work has ended.
func (st *stream) closeErrorLog() {
	if l := st.log.Load(); l != nil {
		_, _ = l.inUse.close() // giveBackQueue cannot fail
	}
}

func (l *errorLog) giveBackQueue(r *resource) error {
	r.afterUsers(backend.Probe, func(ended bool) {
		l.mu.Lock()
		l.readQueue()
		m := l.queue.Swap(nil)
		l.mu.Unlock()
		if m != nil && ended {
			r.dev.queues.put(m)
		}
		r.finish()
	})
	return nil
}

// beforeKernel marks as told the panics that a download has returned, so that downloads of later results succeed.
func (l *errorLog) beforeKernel() {
	if !l.mayPanic.Load() {
		l.mayPanic.Store(true)
	}
	if !l.panicSeen.Load() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.panicSeen.Store(false)
	for _, e := range l.entries {
		if e.seen {
			e.tell()
		}
	}
}

func (l *errorLog) add(e *loggedError) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.addLocked(e)
}

// addLocked keeps the log short. A wait returns only the first error of each kind, so of many,
// it is enough to keep the first few and the last.
func (l *errorLog) addLocked(e *loggedError) {
	const most = 16
	if len(l.entries) >= most {
		drop := slices.IndexFunc(l.entries, func(old *loggedError) bool { return old.told != 0 })
		for i := len(l.entries) - 1; i >= 0 && drop < 0; i-- {
			if l.entries[i].panics == e.panics {
				drop = i
			}
		}
		if drop >= 0 {
			l.entries = slices.Delete(l.entries, drop, drop+1)
		}
	}
	l.entries = append(l.entries, e)
}

// readQueue moves what kernels have written so far to the log, and to the memory that they spoiled.
// The caller holds the lock.
func (l *errorLog) readQueue() {
	m, d := l.queue.Load(), l.st.dev
	if m == nil {
		return
	}
	records, dropped := m.take(d)
	for i := range records {
		src, launched := decodeLaunch(records[i].launch)
		if src == nil {
			dropped = true
			continue
		}
		e := &loggedError{err: src.describe(&records[i].payload), launched: launched, panics: src.panics}
		if l.addLocked(e); !src.panics {
			d.watches.spoil(&records[i].payload, *e)
		}
	}
	if dropped {
		l.overflows++
		d.watches.spoilAllSince(l.st, l.readUpTo)
		e := &loggedError{err: errOverflow(errs.Range), launched: l.readUpTo}
		if e.panics = l.mayPanic.Load(); e.panics {
			e.err = errOverflow(errs.Panic)
		}
		l.addLocked(e)
	}
}

func errOverflow(kind error) error {
	return errs.New(kind, "more than %d launches on one stream failed between two waits, too many to tell which", queueRecords)
}

// read is readQueue for a log that may be nil.
func (l *errorLog) read() {
	if l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.readQueue()
	}
}

// errorsForSync returns what a Sync that began at the ticket, and has waited, is to report.
func (st *stream) errorsForSync(ticket uint64) error {
	pending := st.pending.take(ticket)
	l := st.log.Load()
	if l == nil {
		return pending
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readQueue()
	l.readUpTo = max(l.readUpTo, ticket)
	var due []error
	var inputs, panics bool
	for _, e := range l.entries {
		if !e.dueAt(ticket) {
			continue
		}
		if e.panics && !panics || !e.panics && !inputs {
			due = append(due, e.err)
		}
		panics, inputs = panics || e.panics, inputs || !e.panics
		e.tell()
	}
	if pending != nil {
		due = append(due, pending)
	}
	if len(due) == 1 {
		return due[0]
	}
	return errors.Join(due...)
}

// panicAt returns the first panic that a download that began at the ticket, and has ended, is to report.
func (l *errorLog) panicAt(ticket uint64) (first error) {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readQueue()
	closed, _ := l.st.state()
	for _, e := range l.entries {
		if e.panics && e.dueAt(ticket) {
			if e.seen = true; first == nil {
				first = e.err
			}
			if l.panicSeen.Store(true); closed { // no Sync or launch is to come
				e.tell()
			}
		}
	}
	return first
}

// Panic returns a panic in the stream's work that has ended, as a download on it would.
func (s *Stream) Panic() error {
	if s.valid() != nil {
		return nil
	}
	return s.st.log.Load().panicAt(now())
}
