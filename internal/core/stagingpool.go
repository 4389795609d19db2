package core

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

const mostSlabs = 32 // on a GPU that is 128 MiB

// A stagingPool is pinned memory that copies with pageable memory pass through. It grows by slabs and is kept,
// since pinning costs more than the copy.
//
// A stream that is held up keeps its buffers for any length of time. So a stream that has some gets another only
// if it then has no more than is free: one stream can have half of the pool, and n streams a share of 1/(n+1) each.
// Past that it waits for its own copies, and never for those of another stream.
type stagingPool struct {
	dev       *Device
	slabBytes int
	pipelines atomic.Int32 // that are running
	lastEnded atomic.Int64 // see noteEnd

	mu       sync.Mutex
	slabs    []*slab
	growing  int               // slabs that are being made
	used     int               // bytes in buffers
	backlogs map[*backlog]bool // all that are not empty
	swept    time.Time         // when all of those were last looked at
}

func (p *stagingPool) capacity() int { return mostSlabs * p.slabBytes }

// take returns a buffer of at most a slab's size for a copy on st, or nil if there is no room.
// held is the bytes in the buffers that the caller has already. Only if there are none may take wait for st.
func (p *stagingPool) take(st *stream, bytes, held int) (*stagingBuffer, error) {
	q := p.backlogOf(st)
	for swept := false; ; {
		p.reclaim(q)
		b, backlogged, allowed := p.carve(q, bytes, held)
		switch {
		case b != nil:
			return b, nil
		case !swept:
			p.sweep(backlogged+held == 0)
			swept = true
			continue
		case allowed && backlogged >= 2*p.slabBytes && p.advances(q):
			continue
		case allowed:
			if b, err := p.grow(bytes); b != nil || err != nil {
				return b, err
			}
		}
		if held > 0 || backlogged == 0 {
			return nil, nil
		}
		if _, err := p.reclaimOldest(q, func(e backend.Event) (bool, error) {
			err := p.wait(st.ctx, e, backend.Library)
			return err == nil, err
		}); err != nil {
			return nil, err
		}
	}
}

func (p *stagingPool) backlogOf(st *stream) *backlog {
	if st.staged.Load() == nil {
		st.staged.CompareAndSwap(nil, new(backlog))
	}
	return st.staged.Load()
}

// carve takes a buffer from the first slab that has room, so that the same few stay in the processor's cache.
// It also returns the bytes in q, and whether q's stream is allowed another buffer.
func (p *stagingPool) carve(q *backlog, bytes, held int) (b *stagingBuffer, backlogged int, allowed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	has := q.bytes + held
	if has > 0 && has+bytes > p.capacity()-p.used {
		return nil, q.bytes, false
	}
	for _, s := range p.slabs {
		if b = s.carve(bytes); b != nil {
			p.used += len(b.Host)
			break
		}
	}
	return b, q.bytes, true
}

// grow returns a buffer from a new slab, or nil if the pool can have no other.
func (p *stagingPool) grow(bytes int) (*stagingBuffer, error) {
	p.mu.Lock()
	if len(p.slabs)+p.growing >= mostSlabs {
		p.mu.Unlock()
		return nil, nil
	}
	p.growing++
	p.mu.Unlock()
	m, err := p.dev.be.AllocHost(p.slabBytes, 0)
	if err == nil {
		p.dev.be.Internal(m.Addr)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.growing--
	switch {
	case errors.Is(err, errs.OutOfMemory): // a copy can do without pinned memory
		return nil, nil
	case err != nil:
		return nil, err
	}
	s := &slab{Mapping: m}
	b := s.carve(bytes)
	p.slabs, p.used = append(p.slabs, s), p.used+len(b.Host)
	return b, nil
}

// put gives a buffer back, with or without a copy in flight.
func (p *stagingPool) put(b *stagingBuffer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if b.event == 0 {
		b.slab.used &^= b.units
		p.used -= len(b.Host)
		return
	}
	q := p.backlogOf(b.on)
	b.on = nil
	q.pushBack(b)
	p.backlogs[q] = true
}

// landed notes that b's copy has ended.
func (p *stagingPool) landed(b *stagingBuffer) {
	p.dev.recycle(b.event)
	b.event = 0
}

// crowded reports whether so many copies are running that their goroutines keep the processors busy.
func (p *stagingPool) crowded() bool { return p.pipelines.Load() > crowd }

var processStart = time.Now()

// noteEnd notes that a copy for which helpers are worth waking has ended.
func (p *stagingPool) noteEnd() { p.lastEnded.Store(int64(time.Since(processStart))) }

// quiet reports whether no such copy is running or has just ended.
func (p *stagingPool) quiet() bool {
	const backToBack = 100 * time.Microsecond
	return p.pipelines.Load() == 0 && time.Since(processStart)-time.Duration(p.lastEnded.Load()) > backToBack
}

// wait waits for a buffer's event. The driver would spin meanwhile, on a processor that a crowd has use for.
func (p *stagingPool) wait(ctx context.Context, e backend.Event, w backend.Waiter) error {
	if p.crowded() {
		return backend.Poll(ctx, func() (bool, error) { return p.dev.be.EventDone(e, w) })
	}
	return p.dev.waitEvent(ctx, e, w)
}

// reclaimOldest frees the first buffer of q, if there is one and ended says so of its copy. It reports whether it did.
func (p *stagingPool) reclaimOldest(q *backlog, ended func(backend.Event) (bool, error)) (bool, error) {
	p.mu.Lock()
	b := q.popFront() // so that nobody recycles its event meanwhile
	if b == nil {
		delete(p.backlogs, q)
	}
	p.mu.Unlock()
	if b == nil {
		return false, nil
	}
	done, err := ended(b.event)
	if done {
		p.landed(b)
		p.put(b)
		return true, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	q.pushFront(b)
	p.backlogs[q] = true
	return false, err
}

// reclaim frees the buffers of q whose copies have ended, and reports whether there were any.
func (p *stagingPool) reclaim(q *backlog) (some bool) {
	probe := func(e backend.Event) (bool, error) { return p.dev.be.EventDone(e, backend.Probe) }
	for {
		if done, _ := p.reclaimOldest(q, probe); !done { // a fault shows in the copy that follows
			return some
		}
		some = true
	}
}

// advances reports whether a buffer of q comes free sooner than a slab could be pinned.
func (p *stagingPool) advances(q *backlog) bool {
	const patience = 200 * time.Microsecond
	for start := time.Now(); time.Since(start) < patience; {
		if p.reclaim(q) {
			return true
		}
	}
	return false
}

// sweep reclaims from all streams. That takes a driver call for each, so unless it is urgent it is done only now and then.
func (p *stagingPool) sweep(urgent bool) {
	var all []*backlog
	p.mu.Lock()
	if now := time.Now(); urgent || now.Sub(p.swept) > time.Millisecond {
		all, p.swept = slices.Collect(maps.Keys(p.backlogs)), now
	}
	p.mu.Unlock()
	for _, q := range all {
		p.reclaim(q)
	}
}

// trim gives back the slabs that are not in use.
func (p *stagingPool) trim() (err error) {
	for _, r := range p.dev.streams.all() {
		r.stream.trimBatch()
	}
	p.sweep(true)
	var unused []*slab
	p.mu.Lock()
	p.slabs = slices.DeleteFunc(p.slabs, func(s *slab) bool {
		if s.used == 0 {
			unused = append(unused, s)
		}
		return s.used == 0
	})
	p.mu.Unlock()
	for _, s := range unused {
		err = cmp.Or(err, p.dev.be.FreeHost(s.Mapping))
	}
	return err
}
