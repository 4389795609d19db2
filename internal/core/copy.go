package core

import (
	"cmp"
	"runtime"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

const pageableCopy = "a copy with a plain Go slice"

// Copy copies between two matrices of the same shape and element size, on any sides.
//
// It is done with pageable memory when it returns; other copies are only enqueued. If both sides are device
// memory, one of them may be on another device than s.
func Copy(s *Stream, dst, src Matrix) error {
	c, err := begin(s)
	if err != nil {
		return err
	}
	defer c.end()
	far, err := c.checkSides(&dst.Mem, &src.Mem)
	if err != nil {
		return err
	}
	if far != nil {
		return c.copyViaHost(s, far, dst, src)
	}
	if err := cmp.Or(errs.In("dst", c.hold(&dst.Mem)), errs.In("src", c.hold(&src.Mem))); err != nil || dst.Empty() {
		return err
	}
	t := flatten(backend.Transfer{Dst: side(dst), Src: side(src), Width: dst.Rows * dst.Elem, Height: dst.Cols})
	st := c.st
	switch {
	case dst.Mem.IsPageable() && src.Mem.IsPageable():
		if err := st.sync(st.ctx, backend.Program); err != nil { // either may be pinned memory that the stream uses
			return err
		}
		hostmem.CopyParallel(t.Dst.Host, t.Dst.Pitch, t.Src.Host, t.Src.Pitch, t.Width, t.Height)
		return nil
	case dst.Mem.IsPageable():
		return st.withDownloadErrors(&dst, &src, func() error { return st.download(t) })
	case src.Mem.IsPageable():
		err = st.upload(t)
	case dst.Mem.OnHost():
		return st.withDownloadErrors(&dst, &src, func() error { return st.copy(t) })
	default:
		err = st.copy(t)
	}
	if err == nil {
		Overwrites(s, &dst)
	}
	return err
}

// checkSides refuses a copy that cannot be made. It returns the device of a side that the stream cannot reach.
func (c *call) checkSides(dst, src *Window) (far *Device, err error) {
	dev := c.st.dev
	for _, u := range [...]struct {
		Use
		other *Window
	}{{Use{"dst", *dst, Write}, src}, {Use{"src", *src, Read}, dst}} {
		peer := u.Mem.Device()
		if peer == nil || peer == dev || u.Mem.OnHost() || u.other.OnHost() || u.other.Device() != dev {
			if err := u.Mem.checkUsableOn(dev, u.Access); err != nil {
				return nil, u.explain(err)
			}
			continue
		}
		if err := u.Mem.checkAccess(u.Access); err != nil {
			return nil, u.explain(err)
		}
		if near, err := dev.EnablePeer(peer); err != nil {
			return nil, err
		} else if !near {
			far = peer
		}
	}
	if dst.Overlaps(*src) {
		return nil, errs.New(errs.Overlap, "dst and src share memory")
	}
	if dst.size > 0 && (dst.IsPageable() || src.IsPageable()) {
		return nil, c.st.refuseInCapture(pageableCopy)
	}
	return far, nil
}

func side(m Matrix) backend.Side {
	s := backend.Side{Addr: m.Mem.Addr(), Pitch: m.Stride * m.Elem}
	if m.Mem.OnHost() {
		s.Host = m.Mem.Host()
	}
	return s
}

// flatten turns runs that follow each other on both sides into one.
func flatten(t backend.Transfer) backend.Transfer {
	if t.Height == 1 || t.Dst.Pitch == t.Width && t.Src.Pitch == t.Width {
		t.Width, t.Height = t.Width*t.Height, 1
		t.Dst.Pitch, t.Src.Pitch = t.Width, t.Width
	}
	return t
}

// copyUnstaged leaves a copy with pageable memory to the back end.
func (st *stream) copyUnstaged(t backend.Transfer, upload bool) error {
	w := backend.Program
	if upload {
		w = backend.Library
	}
	defer runtime.KeepAlive(t)
	return st.withPageable(w, func() error { return st.copy(t) })
}

// withPageable runs enqueue, whose work touches pageable memory, and waits until that memory is free again.
// That wait cannot be cut short, so one that can comes first.
func (st *stream) withPageable(w backend.Waiter, enqueue func() error) error {
	if err := st.sync(st.ctx, w); err != nil {
		return err
	}
	return cmp.Or(enqueue(), st.waitIdle(w)) // part of a failed copy may be under way
}

// waitIdle waits for the stream's work before memory is handed back, trying again if the wait itself fails.
func (st *stream) waitIdle(w backend.Waiter) error {
	err := st.dev.be.SyncStream(st.handle, w)
	if err != nil {
		_ = st.dev.be.SyncStream(st.handle, w) // the first error is the one to tell
	}
	return err
}

// copyViaHost copies through the host, between the stream's device and one that it cannot reach.
func (c *call) copyViaHost(s *Stream, far *Device, dst, src Matrix) error {
	const pieceBytes = 32 << 20
	if err := c.st.refuseInCapture("a copy between devices without peer access"); err != nil {
		return err
	}
	return far.withStream(c.st.ctx, func(farStream *Stream) error {
		farStream.steps = c.outer
		to, from := s, farStream
		if dst.Mem.Device() == far {
			to, from = farStream, s
		}
		writer, err := beginWith(to, []Use{{"dst", dst.Mem, Write}})
		if err != nil {
			return err
		}
		defer writer.end()
		reader, err := beginWith(from, []Use{{"src", src.Mem, Read}})
		if err != nil {
			return err
		}
		defer reader.end()
		if dst.Empty() {
			return nil
		}
		// The host stands in for s on the far side: it waits for s first, and for the far stream last.
		if err := c.st.sync(c.st.ctx, backend.Program); err != nil {
			return err
		}
		p := splitBySize(flatten(backend.Transfer{Dst: side(dst), Src: side(src), Width: dst.Rows * dst.Elem, Height: dst.Cols}), pieceBytes)
		buffer := make([]byte, min(dst.Mem.size, pieceBytes))
		for p.more() {
			in, out := through(p.next().Transfer, backend.Side{Host: buffer})
			if err := reader.st.download(in); err != nil {
				return err
			}
			if err := writer.st.upload(out); err != nil {
				return err
			}
		}
		return farStream.st.sync(c.st.ctx, backend.Program)
	})
}
