package core

import (
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/intmath"
)

// An uploadBatch is a staging buffer that the small uploads of one stream fill one after the other.
// Only the last gets an event, which would double the cost of each.
type uploadBatch struct {
	mu     sync.Mutex
	buffer *stagingBuffer // nil if the stream has no batch
	filled int
}

const batchesPerSlab = 16

// mayKeep reports whether a stream may keep b while it is idle. Only the first quarter of the slabs is for that,
// so that large copies find the others whole.
func (p *stagingPool) mayKeep(b *stagingBuffer) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Index(p.slabs, b.slab) < mostSlabs/4
}

// uploadInBatch uploads t if it is small enough and the stream has a batch or can get one. It reports whether it has tried.
func (st *stream) uploadInBatch(t backend.Transfer) (tried bool, err error) {
	const align = 64 // a cache line
	pool, batch, size := &st.dev.staging, &st.batch, t.Width*t.Height
	batchBytes := pool.slabBytes / batchesPerSlab
	if size > batchBytes/4 || st.borrowed { // whose owner may destroy it before the event is recorded
		return false, nil
	}
	batch.mu.Lock()
	defer batch.mu.Unlock()
	if batch.filled+size > batchBytes {
		st.endBatch(false)
	}
	if batch.buffer == nil {
		b, err := pool.take(st, batchBytes, 0)
		if b == nil {
			return err != nil, err
		} else if !pool.mayKeep(b) {
			pool.put(b)
			return false, nil
		}
		batch.buffer = b
	}
	in, out := through(t, batch.buffer.Skip(batch.filled))
	batch.filled += intmath.RoundUp(size, align)
	copyOnHost(in)
	return true, st.copy(out)
}

// endBatch gives the stream's batch, if it has one, back to the pool. landed says that its copies are known to have ended.
// The caller has the batch's lock.
func (st *stream) endBatch(landed bool) {
	pool, b := &st.dev.staging, st.batch.buffer
	if b == nil {
		return
	}
	st.batch.buffer, st.batch.filled = nil, 0
	if !landed {
		_ = b.follow(st) // it has waited instead, and a fault shows in the next call
	}
	pool.put(b)
}

// closeBatch is endBatch for a stream that takes no more work.
func (st *stream) closeBatch(landed bool) {
	st.batch.mu.Lock()
	defer st.batch.mu.Unlock()
	st.endBatch(landed)
}

// trimBatch ends the batch of a stream that is idle.
func (st *stream) trimBatch() {
	if !st.batch.mu.TryLock() {
		return
	}
	defer st.batch.mu.Unlock()
	if st.batch.buffer == nil {
		return
	}
	if idle, _ := st.idle(backend.Probe); idle {
		st.endBatch(true)
	}
}
