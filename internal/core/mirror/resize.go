package mirror

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

const resized = "the Mirror was resized"

// Reserve raises the capacity to at least n elements, whose size the caller has checked.
func (m *Mirror) Reserve(n int) error { return m.with(func() error { return m.reserve(n) }) }

// reserve moves every current copy to more room, or on an error, none.
func (m *Mirror) reserve(n int) (err error) {
	if n <= m.cap {
		return nil
	}
	var host []byte
	if m.hostCurrent {
		if host, err = hostmem.MakeAligned(n * m.elem); err != nil {
			return err
		}
		copy(host, m.host[:m.size()])
	}
	m.endWriteLeases(nil, resized)
	var moved []*replica
	for _, r := range m.replicas {
		if !r.current {
			continue
		}
		dup, err := r.duplicate(m.size(), n*m.elem)
		if err != nil {
			return cmp.Or(err, freeAll(moved, ""))
		}
		moved = append(moved, dup)
	}
	old := m.replicas
	m.cap, m.host, m.replicas = n, host, moved
	return freeAll(old, resized)
}

// Resize sets the length to n elements, whose size the caller has checked. New ones are zero.
func (m *Mirror) Resize(n int) error {
	return m.with(func() error {
		if n == m.len {
			return nil
		}
		if err := m.grow(n); err != nil {
			return err
		}
		for _, r := range m.replicas {
			r.endLeases(resized)
		}
		if n > m.len {
			if err := m.zero(m.size(), (n-m.len)*m.elem); err != nil {
				return err
			}
		}
		m.len = n
		if m.fill != nil {
			m.fill = &fill{m.fill.value, min(m.fill.size, m.size())}
		}
		return nil
	})
}

// grow makes room for n elements. It takes a quarter more than there was if that is to be had,
// so that growing in small steps takes linear time.
func (m *Mirror) grow(n int) error {
	grown := m.cap + m.cap/4
	if _, fits := elem.Mul(grown, m.elem); n > m.cap && grown > n && fits && m.reserve(grown) == nil {
		return nil
	}
	return m.reserve(n)
}

// zero clears size bytes from off on in every current copy.
func (m *Mirror) zero(off, size int) error {
	if m.hostCurrent {
		clear(m.host[off:][:size])
	}
	for _, r := range m.replicas {
		if !r.current {
			continue
		}
		err := r.device().WithStream(func(s *core.Stream) error {
			return r.change(s, func() error { return core.Zero(s, r.alloc.Window().Sub(off, size)) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}
