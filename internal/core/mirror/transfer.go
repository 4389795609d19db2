package mirror

import (
	"slices"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// endWriteLeases ends the slice that is out for writing, unless it was lent for the stream that now wants access.
func (m *Mirror) endWriteLeases(s *core.Stream, why string) {
	for _, r := range m.replicas {
		if r.writer != s {
			r.endWriting(why)
		}
	}
}

// source returns a current replica. There is one unless the fill or the host is current.
func (m *Mirror) source() *replica {
	return m.replicas[slices.IndexFunc(m.replicas, func(r *replica) bool { return r.current })]
}

// withReplica runs f under the lock, with s held, and with the replica on its device current for its next work.
func (m *Mirror) withReplica(s *core.Stream, f func(held *core.Stream, r *replica) error) error {
	return m.withContext(s.Context(), func() error {
		held, err := core.Begin(s)
		if err != nil {
			return err
		}
		defer held.End()
		if err := held.CheckNotCapturing("a Mirror"); err != nil {
			return err
		}
		r, err := m.replicaFor(held)
		if err != nil {
			return err
		}
		m.endWriteLeases(s, "the Mirror was used on another stream")
		if err := m.updateReplica(held, r); err != nil {
			return err
		}
		return f(held, r)
	})
}

func (m *Mirror) updateReplica(s *core.Stream, r *replica) error {
	if r.current {
		return r.waitReady(s)
	}
	err := r.change(s, func() error { return m.send(s, r.window(m.size())) })
	r.current = err == nil
	return err
}

func (m *Mirror) replicaFor(s *core.Stream) (*replica, error) {
	if i := slices.IndexFunc(m.replicas, func(r *replica) bool { return r.device() == s.Device() }); i >= 0 {
		return m.replicas[i], nil
	}
	alloc, err := core.Allocate(s, core.Request{Size: m.cap * m.elem})
	if err != nil {
		return nil, err
	}
	r := &replica{alloc: alloc}
	m.replicas = append(m.replicas, r)
	return r, nil
}

// send enqueues the writing of the contents to dst.
func (m *Mirror) send(s *core.Stream, dst core.Window) error {
	switch {
	case m.fill != nil:
		return m.fill.toDevice(s, dst)
	case m.hostCurrent:
		return move(s, dst, core.Pageable(m.host[:m.size()]))
	}
	src := m.source()
	if err := src.waitReady(s); err != nil {
		return err
	}
	return move(s, dst, src.window(m.size()))
}

// fetch copies the contents from byte off on to dst.
func (m *Mirror) fetch(dst []byte, off int) error {
	switch {
	case m.fill != nil:
		m.fill.toHost(dst, off)
		return nil
	case m.hostCurrent:
		copy(dst, m.host[off:])
		return nil
	}
	m.endWriteLeases(nil, "the Mirror was used on the host")
	src := m.source()
	err := src.withReadStream(func(s *core.Stream) error { return move(s, core.Pageable(dst), src.alloc.Window().Sub(off, len(dst))) })
	if err == nil {
		err, src.writtenOn = src.writtenOn.Panic(), nil
	}
	return err
}

// updateHost makes the host's copy current.
func (m *Mirror) updateHost() (err error) {
	if m.hostCurrent {
		return nil
	}
	if m.host == nil {
		if m.host, err = hostmem.MakeAligned(m.cap * m.elem); err != nil {
			return err
		}
	}
	err = m.fetch(m.host[:m.size()], 0)
	m.hostCurrent = err == nil
	return err
}
