package launch

import (
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// maxKeptBytes is the most scratch memory that a stream keeps between calls. Work that needs more
// takes far longer than an allocation from the pool.
const maxKeptBytes = 1 << 20

// Scratch is device memory for the work of one call. A call has one at a time.
type Scratch struct {
	Mem core.Window // starts undefined, and aligned as an allocation is

	kept   *core.Scratch
	pooled *core.Alloc
}

// NewScratch returns size bytes for work on s. A graph that s records keeps them.
func NewScratch(s *core.Stream, size int) (sc Scratch, err error) {
	switch {
	case size > maxKeptBytes:
		if sc.pooled, err = core.Allocate(s, core.Request{Size: size}); err == nil {
			sc.Mem = sc.pooled.Window()
		}
	case size > 0:
		if sc.kept, sc.Mem, err = core.LockScratch(s, size); err == nil {
			sc.Mem = sc.Mem.Sub(0, size)
		}
	}
	return sc, errs.In("scratch memory", err)
}

// NextTag is [core.Scratch.NextTag] for all of the memory.
func (sc *Scratch) NextTag(s *core.Stream) (tag uint32, err error) {
	switch {
	case sc.kept != nil:
		tag, err = sc.kept.NextTag(s, sc.Mem.Size())
	case sc.pooled != nil:
		tag, err = 1, core.Zero(s, sc.Mem)
	}
	return tag, errs.In("scratch memory", err)
}

// Release gives the memory back, behind the work that has been enqueued.
func (sc *Scratch) Release() {
	if sc.kept != nil {
		sc.kept.Unlock()
	}
	if sc.pooled != nil {
		_ = sc.pooled.Free() // a fault will show in the next call
	}
}

// ZeroCounters is [core.Scratch.ZeroCounters] for memory of either kind.
func (sc *Scratch) ZeroCounters(s *core.Stream, size int, restored bool) (err error) {
	switch {
	case sc.kept != nil:
		err = sc.kept.ZeroCounters(s, size, restored)
	case sc.pooled != nil:
		err = core.Zero(s, sc.Mem.Sub(0, size))
	}
	return errs.In("scratch memory", err)
}
