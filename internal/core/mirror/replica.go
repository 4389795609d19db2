package mirror

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/core"
)

// A replica is a mirror's copy on one device.
type replica struct {
	alloc   *core.Alloc
	current bool
	// ready follows the last write. It is nil if that may be anywhere among the allocation's uses,
	// as it is while the program can write, and until the next reader has waited for all of those.
	ready *core.Event

	reading, writing *core.Lease
	ended            []*core.Lease // those that calls may still hold
	writer           *core.Stream  // what writing was lent for
	writtenOn        *core.Stream  // the latest writer, until the host has seen that it did not panic
}

func (r *replica) device() *core.Device { return r.alloc.Window().Device() }

func (r *replica) window(size int) core.Window { return r.alloc.Window().Sub(0, size) }

func (r *replica) lendForReading(within *core.Lease) *core.Lease {
	if r.reading == nil {
		r.reading = &core.Lease{Within: within}
	}
	return r.reading
}

func (r *replica) lendForWriting(within *core.Lease, s *core.Stream) *core.Lease {
	if r.writing == nil {
		r.writing, r.writer = &core.Lease{Within: within}, s
	}
	r.writtenOn = s
	r.dropReadyEvent()
	return r.writing
}

func (r *replica) end(l *core.Lease, why string) {
	if l != nil {
		l.End(why)
		r.ended = append(r.ended, l)
	}
}

// waitForEnded waits until the calls that use ended slices have enqueued their work, so that s can be put behind it.
func (r *replica) waitForEnded(s *core.Stream) error {
	for _, l := range r.ended {
		if err := l.Wait(s.Context()); err != nil {
			return err
		}
	}
	r.ended = nil
	return nil
}

func (r *replica) endWriting(why string) {
	r.end(r.writing, why)
	r.writing, r.writer = nil, nil
}

func (r *replica) endLeases(why string) {
	r.endWriting(why)
	r.end(r.reading, why)
	r.reading = nil
}

func (r *replica) dropReadyEvent() {
	if r.ready != nil {
		_ = r.ready.Close() // it is open, and closing only recycles it
		r.ready = nil
	}
}

// waitReady makes s wait until the replica can be read.
func (r *replica) waitReady(s *core.Stream) (err error) {
	if err := r.waitForEnded(s); err != nil {
		return err
	}
	if r.ready != nil {
		return s.Wait(r.ready)
	}
	if err = core.WaitForUsers(s, r.alloc); err == nil && r.writing == nil && s.Device() == r.device() {
		r.ready, err = s.RecordInternal()
	}
	return err
}

// change runs write, which gives s work on the replica, behind all its earlier uses.
func (r *replica) change(s *core.Stream, write func() error) (err error) {
	if err := r.waitForEnded(s); err != nil {
		return err
	}
	r.dropReadyEvent()
	if err := core.WaitForUsers(s, r.alloc); err != nil {
		return err
	}
	if err = write(); err == nil {
		r.ready, err = s.RecordInternal()
	}
	return err
}

// withReadStream runs f with a private stream on which the replica can be read.
func (r *replica) withReadStream(f func(*core.Stream) error) error {
	return r.device().WithStream(func(s *core.Stream) error {
		if err := r.waitReady(s); err != nil {
			return err
		}
		return f(s)
	})
}

// duplicate returns a replica of capacity bytes on the same device, with the first size bytes of r.
func (r *replica) duplicate(size, capacity int) (*replica, error) {
	dup := &replica{current: true}
	err := r.withReadStream(func(s *core.Stream) (err error) {
		if dup.alloc, err = core.Allocate(s, core.Request{Size: capacity}); err != nil {
			return err
		}
		return dup.change(s, func() error { return move(s, dup.window(size), r.window(size)) })
	})
	if err != nil && dup.alloc != nil {
		err = cmp.Or(err, dup.free(""))
	}
	return dup, err
}

func (r *replica) free(why string) error {
	r.writing.End(why)
	r.reading.End(why)
	r.dropReadyEvent()
	return r.alloc.Free()
}

func freeAll(replicas []*replica, why string) (err error) {
	for _, r := range replicas {
		err = cmp.Or(err, r.free(why))
	}
	return err
}

func move(s *core.Stream, dst, src core.Window) error {
	return core.Copy(s, core.ByteColumn(dst), core.ByteColumn(src))
}
