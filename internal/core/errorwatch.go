package core

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core/overlap"
)

// A watch knows which elements of an allocation were spoiled by bad input, or by a download of such elements.
// The lock of its device's watchTable guards it.
type watch struct {
	table *watchTable
	id    uint64
	refs  int // its allocation, and the downloads out of it that are under way

	writers map[*stream]uint64 // those that may spoil it, and when each last enqueued such work
	pruneAt int
	spoiled []*spoiledPart
	untold  atomic.Bool // some part may not have been told yet; it is read without the lock
}

// A spoiledPart is bytes that an error made undefined. Downloads of any of them return it, by the rule of loggedError.
type spoiledPart struct {
	loggedError
	bytes overlap.Layout
	// everything says that any byte may be spoiled, except those that have been told or written since.
	everything bool
	except     []overlap.Layout
	onTell     func() // marks the parts that these bytes were downloaded from as told; runs without the lock
}

// A watchTable finds a device's watches by the IDs that kernels report.
type watchTable struct {
	mu   sync.Mutex
	byID map[uint64]*watch
}

// A watch holds at most this many errors that have not been told.
const mostSpoiled = 256

// watched returns the watch of r, which the caller holds, and makes it if need be.
func (r *resource) watched() *watch {
	if w := r.watch.Load(); w != nil {
		return w
	}
	t := &r.dev.watches
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.watch.Load() == nil {
		if t.byID == nil {
			t.byID = map[uint64]*watch{}
		}
		w := &watch{table: t, id: tick(), refs: 1, writers: map[*stream]uint64{}}
		t.byID[w.id] = w
		r.watch.Store(w)
	}
	return r.watch.Load()
}

// addRefs takes a nil watch.
func (w *watch) addRefs(n int) {
	if w == nil {
		return
	}
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	if w.refs += n; w.refs == 0 {
		delete(w.table.byID, w.id)
	}
}

// addWriter notes that the stream is being given work that may spoil the allocation.
func (w *watch) addWriter(st *stream) {
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	if len(w.writers) >= fewUsers+w.pruneAt {
		maps.DeleteFunc(w.writers, func(st *stream, _ uint64) bool { return st.allReported() })
		w.pruneAt = 2 * len(w.writers)
	}
	w.writers[st] = tick()
}

// allReported reports whether the stream is gone, and has nothing left to tell any watch.
func (st *stream) allReported() bool {
	if l := st.log.Load(); !st.ended.Load() || l != nil && !l.inUse.ended.Load() {
		return false
	}
	p := &st.dev.poller
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.listed[st]
}

func (w *watch) listWriters(into []*stream) []*stream {
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	for st := range w.writers {
		into = append(into, st)
	}
	return into
}

// update brings in what the writers' work has reported so far. With poll, that includes the downloads that have ended.
func (w *watch) update(poll bool) {
	var room [4]*stream
	for _, st := range w.listWriters(room[:0]) {
		if st.log.Load().read(); poll {
			st.poll(backend.Probe)
		}
	}
}

// add is called under the lock.
func (w *watch) add(p *spoiledPart) {
	if len(w.spoiled) >= mostSpoiled {
		w.spoiled = slices.DeleteFunc(w.spoiled, func(old *spoiledPart) bool { return old.told != 0 })
	}
	if len(w.spoiled) >= mostSpoiled {
		p.err, p.everything = errs.New(errs.Range, "more than %d parts of the buffer were spoiled by bad input, too many to tell which", mostSpoiled), true
	}
	if p.everything {
		w.spoiled = slices.DeleteFunc(w.spoiled, func(old *spoiledPart) bool { return old.everything })
	}
	w.spoiled = append(w.spoiled, p)
	w.untold.Store(true)
}

// spoil takes a kernel's record, which starts with the words of [ErrorArgs.Dst].
func (t *watchTable) spoil(p *ErrorPayload, e loggedError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if w := t.byID[p[0]]; w != nil {
		w.add(&spoiledPart{loggedError: e, bytes: overlap.New(p[1], int(p[2]), overlap.Level{Count: int(p[3]), Stride: int(p[4])})})
	}
}

// spoilAllSince marks as spoiled all of each allocation that the stream was given to write after that tick.
// It is for when the stream's queue has dropped records, so that nobody knows which elements are spoiled.
func (t *watchTable) spoilAllSince(st *stream, since uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, w := range t.byID {
		if last, ok := w.writers[st]; ok && last > since {
			w.add(&spoiledPart{loggedError: loggedError{err: errOverflow(errs.Range), launched: since}, everything: true})
		}
	}
}

func (p *spoiledPart) touches(bytes overlap.Layout) bool {
	if p.everything {
		return !slices.ContainsFunc(p.except, func(clean overlap.Layout) bool { return clean.Contains(bytes) })
	}
	return p.bytes.Intersects(bytes)
}

// exclude notes that those bytes are spoiled no longer, or that the program has been told. It is called under the lock.
func (p *spoiledPart) exclude(bytes overlap.Layout) {
	if !p.everything {
		p.tell()
		return
	}
	if !p.touches(bytes) { // or many small writes would push a large part off the list
		return
	}
	if len(p.except) == mostSpoiled {
		p.except = slices.Delete(p.except, 0, 1)
	}
	p.except = append(p.except, bytes)
}

// find returns the first error that is due to a download of the bytes that began at the ticket,
// and a function to call when the program is told. w may be nil.
func (w *watch) find(bytes overlap.Layout, ticket uint64) (tell func(), err error) {
	if w == nil {
		return nil, nil
	}
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	var due []*spoiledPart
	for _, p := range w.spoiled {
		if p.dueAt(ticket) && p.touches(bytes) {
			due = append(due, p)
		}
	}
	if due == nil {
		return nil, nil
	}
	return func() {
		for _, p := range due {
			w.table.mu.Lock()
			p.exclude(bytes)
			w.table.mu.Unlock()
			if p.onTell != nil {
				p.onTell()
			}
		}
	}, due[0].err
}

// take is find for a download that has ended, and whose caller tells the program.
func (w *watch) take(m *Matrix, ticket uint64) error {
	if w == nil {
		return nil
	}
	w.update(m.Mem.OnHost())
	tell, err := w.find(m.layout(), ticket)
	if err != nil {
		tell()
	}
	return err
}

// overwrite forgets the known errors whose bytes are all being written anew, if their launch came before that tick.
func (w *watch) overwrite(bytes overlap.Layout, before uint64) {
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	for _, p := range w.spoiled {
		if p.told == 0 && p.launched < before && (p.everything || bytes.Contains(p.bytes)) {
			p.exclude(bytes)
		}
	}
	w.untold.Store(slices.ContainsFunc(w.spoiled, func(p *spoiledPart) bool { return p.told == 0 }))
}

// HasErrors reports whether w has bytes, in an allocation for which [Overwrites] has anything to do.
func HasErrors(w *Window) bool {
	if w.alloc == nil || w.size == 0 {
		return false
	}
	watch := w.alloc.r.watch.Load()
	return watch != nil && watch.untold.Load()
}

// Overwrites notes that s has been given work that writes every element of dst without reading it.
func Overwrites(s *Stream, dst *Matrix) {
	if a := dst.Mem.alloc; a != nil {
		if w := a.r.watch.Load(); w != nil && w.untold.Load() && !dst.Empty() && !s.Capturing() {
			w.overwrite(dst.layout(), math.MaxUint64)
		}
	}
}

// Overwritten takes the result of enqueueing such work, and returns it. Only work that was enqueued counts.
func Overwritten(s *Stream, dst *Matrix, err error) error {
	if err == nil {
		Overwrites(s, dst)
	}
	return err
}

// ErrorArgs are what a kernel of an input source needs to report: see errorSlot.
type ErrorArgs struct {
	Slot, Launch uint64
	Dst          [5]uint64 // the first words of the payload; they say which elements are spoiled
}

// WatchWrite runs enqueue, which gives s work that writes all of dst, and that may find bad input in doing so.
// The error comes from the stream's Sync, and from a download of any of dst's elements. dst is not empty.
// s is from a [Begin] that holds dst.
func WatchWrite(s *Stream, dst *Matrix, src *ErrorSource, enqueue func(ErrorArgs) error) error {
	c := s.steps
	slot, launch, err := c.errorArgs(src)
	if err != nil {
		return err
	}
	w := dst.Mem.alloc.r.watched()
	args := ErrorArgs{slot, launch, [...]uint64{w.id, dst.Mem.Addr(), uint64(dst.Rows * dst.Elem), uint64(dst.Cols), uint64(dst.Stride * dst.Elem)}}
	if c.mayWrite(w); c.st.capture != nil {
		return enqueue(args)
	}
	st := c.st
	l := st.errorLog()
	overflows := l.countOverflows()
	if err := enqueue(args); err != nil {
		return err
	}
	launched := launchTick(launch)
	if w.untold.Load() {
		w.overwrite(dst.layout(), launched)
	}
	w.addWriter(st)                      // again, since a wait may have begun and ended before the work was enqueued
	if l.countOverflows() != overflows { // this launch's record may be the one that found no room
		st.dev.watches.spoilAllSince(st, launched)
	}
	return nil
}

// mayWrite lists the call's stream, or those that launch the graph that it records, among the watch's writers.
func (c *call) mayWrite(w *watch) {
	if rec := c.st.capture; rec != nil && !rec.foreign {
		rec.atLaunch(w.addWriter, nil)
	} else {
		w.addWriter(c.st.base())
	}
}

// notePanicCouldSpoil is for memory that a kernel that may panic uses. The host can read mapped and managed memory
// without a download, so Await must look for the panic.
func (c *call) notePanicCouldSpoil(u *Use) {
	if a := u.Mem.alloc; u.Access == Write && a != nil && a.host != nil {
		c.mayWrite(a.r.watched())
	}
}

// panicOfWriters returns a panic as a download on any of the writers would. w may be nil.
func (w *watch) panicOfWriters(ticket uint64) (err error) {
	if w != nil {
		for _, st := range w.listWriters(nil) {
			err = cmp.Or(err, st.log.Load().panicAt(ticket))
		}
	}
	return err
}

// countOverflows reads the queue, which makes room in it, and returns how often it has been found to have overflowed.
func (l *errorLog) countOverflows() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readQueue()
	return l.overflows
}

// Report is a kernel's report for Go code that is running on a stream of the CPU. words follow Dst in the payload.
func (a *ErrorArgs) Report(d *Device, words ...uint64) {
	var payload ErrorPayload
	copy(payload[copy(payload[:], a.Dst[:]):], words)
	src, launched := decodeLaunch(a.Launch)
	e := &loggedError{err: src.describe(&payload), launched: launched}
	d.watches.spoil(&payload, *e)
	d.logAt(a.Slot).add(e)
}
