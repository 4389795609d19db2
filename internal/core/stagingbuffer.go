package core

import (
	"cmp"
	"math"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/intmath"
)

// A slab is one allocation of pinned memory, which is handed out in runs of equal units.
type slab struct {
	backend.Mapping
	used uint64 // a bit for each unit
}

const unitsPerSlab = 64

// carve returns a buffer of at least that many bytes, or nil if the slab has no room.
func (s *slab) carve(bytes int) *stagingBuffer {
	unit := len(s.Host) / unitsPerSlab
	n := intmath.CeilDiv(bytes, unit)
	for at := 0; at+n <= unitsPerSlab && s.used != math.MaxUint64; at += n {
		if units := (uint64(1)<<n - 1) << at; s.used&units == 0 {
			s.used |= units
			side := backend.Side{Addr: s.Addr, Host: s.Host[:(at+n)*unit]}.Skip(at * unit)
			return &stagingBuffer{Side: side, slab: s, units: units}
		}
	}
	return nil
}

// A stagingBuffer is pinned memory for one piece of a copy.
type stagingBuffer struct {
	backend.Side
	slab  *slab
	units uint64 // its bits in slab.used

	event backend.Event  // follows the copy in flight, or is zero
	on    *stream        // has that copy, until the buffer joins its backlog
	next  *stagingBuffer // in a backlog
}

// enqueue enqueues a copy into or out of the buffer.
func (b *stagingBuffer) enqueue(st *stream, t backend.Transfer) error {
	return cmp.Or(st.copy(t), b.follow(st)) // part of a failed copy may be under way
}

// follow keeps the buffer from being reused until the stream's work so far has ended.
func (b *stagingBuffer) follow(st *stream) (err error) {
	b.on = st
	if b.event, err = st.record(); err != nil {
		_ = st.waitIdle(backend.Library) // no event tells when the buffer is free; the first error is the one to tell
	}
	return err
}

// A backlog is the buffers that were given back while one stream still had to do their copies, oldest first.
// The pool's lock guards it.
type backlog struct {
	first, last *stagingBuffer
	bytes       int
}

func (q *backlog) pushBack(b *stagingBuffer) {
	if q.first == nil {
		q.first = b
	} else {
		q.last.next = b
	}
	q.last = b
	q.bytes += len(b.Host)
}

func (q *backlog) pushFront(b *stagingBuffer) {
	if q.first == nil {
		q.last = b
	}
	b.next, q.first = q.first, b
	q.bytes += len(b.Host)
}

// popFront returns nil if the backlog is empty.
func (q *backlog) popFront() *stagingBuffer {
	b := q.first
	if b != nil {
		q.first, b.next = b.next, nil
		q.bytes -= len(b.Host)
	}
	if q.first == nil {
		q.last = nil // or it would keep a slab alive
	}
	return b
}
