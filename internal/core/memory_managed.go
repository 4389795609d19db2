package core

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

func (w Window) checkManaged() error {
	if w.err == nil && w.alloc != nil && w.alloc.kind != Managed {
		return errs.New(errs.Argument, "it is %v, not managed memory", w.alloc.kind)
	}
	return w.err
}

// Prefetch enqueues the move of managed memory to the stream's device, or to the host.
func Prefetch(s *Stream, w Window, toHost bool) error {
	if err := cmp.Or(w.checkManaged(), s.CheckNotCapturing("a prefetch")); err != nil {
		return err
	}
	c, err := beginWith(s, []Use{{Mem: w}})
	if err != nil {
		return err
	}
	defer c.end()
	if w.size == 0 {
		return nil
	}
	return c.st.dev.be.Prefetch(c.st.handle, w.Addr(), w.size, toHost)
}

// Advise tells the driver how d will use managed memory.
func (d *Device) Advise(w Window, advice backend.Advice) error {
	if advice < backend.NoAdvice || advice > backend.AccessedByDevice {
		return errs.New(errs.Argument, "unknown advice %d", advice)
	}
	if err := cmp.Or(d.Start(), w.checkManaged()); err != nil {
		return err
	}
	if err := cmp.Or(w.checkUsableOn(d, Read), w.Check()); err != nil || w.size == 0 {
		return err
	}
	if !w.alloc.hold() {
		return w.alloc.errFreed()
	}
	defer w.alloc.r.release()
	return d.be.Advise(w.Addr(), w.size, advice)
}
