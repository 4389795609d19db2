// Package mirror keeps one vector on the host and on any number of devices. It is devmem.Mirror, in bytes.
package mirror

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// A Mirror has its contents in at least one of three forms: a fill, the host's copy, or a replica.
type Mirror struct {
	lockOrder uint64 // orders the locking of two
	elem      int    // bytes

	freed atomic.Bool
	life  core.Lease // ends at Free, and with it all the slices that are lent
	// lock holds an element while a call has the rest. It is a channel so that waiting for it can be cancelled.
	lock        chan struct{}
	len, cap    int   // elements
	fill        *fill // not nil while it is current
	host        []byte
	hostCurrent bool
	replicas    []*replica
}

var (
	made     atomic.Uint64
	errNil   = errs.New(errs.Argument, "the Mirror is nil, or was not made by NewMirror or AllocMirror")
	errFreed = errs.New(errs.Freed, "the Mirror was freed")
)

// New returns a mirror that owns host, which holds n elements of the given size.
func New(host []byte, elem, n int) *Mirror {
	m := newMirror(elem, n, nil)
	m.host, m.hostCurrent = host, true
	return m
}

func newMirror(elem, n int, f *fill) *Mirror {
	return &Mirror{lockOrder: made.Add(1), elem: elem, lock: make(chan struct{}, 1), len: n, cap: n, fill: f}
}

// Alloc returns a mirror of n zeroed elements, which are on the stream's device.
func Alloc(s *core.Stream, elem, n int) (*Mirror, error) {
	m := newMirror(elem, n, &fill{})
	if _, err := m.Read(s); err != nil {
		return nil, cmp.Or(err, m.Free())
	}
	return m, nil
}

func (m *Mirror) size() int { return m.len * m.elem }

// with runs f under the lock, if the mirror can be used.
func (m *Mirror) with(f func() error) error { return m.withContext(context.Background(), f) }

func (m *Mirror) withContext(ctx context.Context, f func() error) error {
	switch {
	case m == nil:
		return errNil
	case m.freed.Load():
		return errFreed
	}
	select {
	case m.lock <- struct{}{}:
	case <-ctx.Done():
		return errs.In("waiting for another call on the Mirror", ctx.Err())
	}
	defer func() {
		<-m.lock
		_ = m.dropIfFreed() // Free has returned; a fault will show in the next call
	}()
	if m.freed.Load() {
		return errFreed
	}
	return f()
}

// dropIfFreed gives back the copies of a mirror that was freed, unless a call has them. That one then does it.
func (m *Mirror) dropIfFreed() error {
	if !m.freed.Load() {
		return nil
	}
	select {
	case m.lock <- struct{}{}:
		defer func() { <-m.lock }()
	default:
		return nil
	}
	replicas := m.replicas
	m.fill, m.host, m.replicas = nil, nil, nil
	return freeAll(replicas, freedReason)
}

// Len returns the length and the capacity, which are 0 if the mirror cannot be used.
func (m *Mirror) Len() (length, capacity int) {
	_ = m.with(func() error {
		length, capacity = m.len, m.cap
		return nil
	})
	return length, capacity
}

// Read returns the contents on the stream's device, read-only.
func (m *Mirror) Read(s *core.Stream) (x core.Span, err error) {
	err = m.withReplica(s, func(_ *core.Stream, r *replica) error {
		x = core.Span{Mem: r.window(m.size()).ReadOnly().Leased(r.lendForReading(&m.life)), Len: m.len}
		return nil
	})
	return x, err
}

// Write returns the contents on the stream's device, and makes all other copies stale.
func (m *Mirror) Write(s *core.Stream) (x core.Span, err error) {
	err = m.withReplica(s, func(held *core.Stream, r *replica) error {
		if err := core.WaitForUsers(held, r.alloc); err != nil { // its readers
			return err
		}
		m.invalidate(r, "the Mirror was written on "+s.Device().Name())
		x = core.Span{Mem: r.window(m.size()).Leased(r.lendForWriting(&m.life, s)), Len: m.len}
		return nil
	})
	return x, err
}

// Host returns the contents on the host. If they are to be written, all other copies go stale.
func (m *Mirror) Host(access core.Access) (b []byte, n int, err error) {
	err = m.with(func() error {
		if err := m.updateHost(); err != nil {
			return err
		}
		if access == core.Write {
			m.invalidate(nil, "the Mirror was written on the host")
			m.hostCurrent = true
		}
		b, n = slices.Clip(m.host[:m.size()]), m.len
		return nil
	})
	return b, n, err
}

// invalidate makes every form of the contents stale, except the replica keep.
func (m *Mirror) invalidate(keep *replica, why string) {
	m.fill, m.hostCurrent = nil, false
	for _, r := range m.replicas {
		if r != keep {
			r.endLeases(why)
			r.current = false
		}
	}
}

// Get copies element i to value.
func (m *Mirror) Get(i int, value []byte) error {
	return m.with(func() error {
		if i < 0 || i >= m.len {
			return errs.New(errs.Range, "index %d is out of range for length %d", i, m.len)
		}
		return m.fetch(value, i*m.elem)
	})
}

// Fill sets every element to value. Nothing is written until a copy is needed.
func (m *Mirror) Fill(value []byte) error {
	return m.with(func() error {
		m.invalidate(nil, "the Mirror was filled")
		m.fill = &fill{bytes.Clone(value), m.size()}
		return nil
	})
}

// Clone returns a mirror with the same contents, made without moving them between the host and a device.
func (m *Mirror) Clone() (clone *Mirror, err error) {
	err = m.with(func() (err error) {
		clone = newMirror(m.elem, m.len, m.fill)
		switch {
		case m.fill != nil:
		case m.hostCurrent:
			clone.host, clone.hostCurrent = hostmem.Aligned(m.size()), true
			copy(clone.host, m.host)
		default:
			m.endWriteLeases(nil, "the Mirror was cloned")
			var r *replica
			r, err = m.source().duplicate(m.size(), m.size())
			clone.replicas = []*replica{r}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return clone, nil
}

// Equal reports whether two mirrors hold the same bytes. It compares them on the host.
func Equal(a, b *Mirror) (equal bool, err error) {
	if a == b || a == nil || b == nil {
		err = cmp.Or(a.with(func() error { return nil }), b.with(func() error { return nil }))
		return err == nil, err
	}
	if a.lockOrder > b.lockOrder {
		a, b = b, a
	}
	err = a.with(func() error {
		return b.with(func() error {
			if a.len != b.len {
				return nil
			}
			err := cmp.Or(a.updateHost(), b.updateHost())
			equal = err == nil && bytes.Equal(a.host[:a.size()], b.host[:b.size()])
			return err
		})
	})
	return equal, err
}

const freedReason = "the Mirror was freed"

// Free gives back all the copies. It does not wait for a call that is under way, which ends as if it had come first.
func (m *Mirror) Free() error {
	switch {
	case m == nil:
		return errNil
	case m.freed.Swap(true):
		return errFreed
	}
	m.life.End(freedReason)
	return m.dropIfFreed()
}
