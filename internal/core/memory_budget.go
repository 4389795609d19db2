package core

import (
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// A budget counts the program's device memory.
type budget struct {
	limit    atomic.Int64
	unpooled atomic.Int64 // bytes that the pool does not know of
	made     atomic.Int64 // those in use that a Run owns, which no collection can free

	mu          sync.Mutex
	inUse, peak int
	pending     int // freed, behind work that is not known to have ended
}

// charge counts size bytes as in use. If the limit allows that only once pending memory is back, and that
// counts, it charges nothing and reports false.
func (b *budget) charge(size int, countPending bool) (bool, error) {
	limit := int(b.limit.Load())
	b.mu.Lock()
	defer b.mu.Unlock()
	switch room := limit - b.inUse; {
	case limit == 0 || size == 0:
	case size > room:
		return false, errs.New(errs.OutOfMemory, "%s are in use, under a limit of %s", errs.Bytes(b.inUse), errs.Bytes(limit))
	case countPending && size > room-b.pending:
		return false, nil
	}
	b.inUse += size
	return true, nil
}

// collectionMayHelp reports whether size bytes would fit the limit if the program had forgotten all that it can.
func (b *budget) collectionMayHelp(size int) bool { return int64(size) <= b.limit.Load()-b.made.Load() }

func (b *budget) notePeak() {
	b.mu.Lock()
	b.peak = max(b.peak, b.inUse)
	b.mu.Unlock()
}

func (b *budget) add(inUse, pending int) {
	if inUse != 0 || pending != 0 {
		b.mu.Lock()
		b.inUse += inUse
		b.pending += pending
		b.mu.Unlock()
	}
}

func (b *budget) refund(size int)       { b.add(-size, 0) }
func (b *budget) beginPending(size int) { b.add(-size, size) }
func (b *budget) endPending(size int)   { b.add(0, -size) }

// Stats converts to devmem.Stats, which documents the fields.
type Stats struct{ InUse, Peak, Reserved, Limit, Free, Total, Pending int }

// Stats reports on the device's memory.
func (d *Device) Stats() (Stats, error) {
	if err := d.Start(); err != nil {
		return Stats{}, err
	}
	d.poller.pollAll()
	pool, free, err := d.be.Usage()
	if err != nil {
		return Stats{}, err
	}
	b := &d.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	return Stats{b.inUse, b.peak, pool + int(b.unpooled.Load()), int(b.limit.Load()), free, d.props.TotalMemory, b.pending}, nil
}

// SetLimit bounds the memory in use; 0 lifts the bound.
func (d *Device) SetLimit(bytes int) error {
	if !d.valid() {
		return errNilDevice
	}
	if bytes < 0 {
		return errs.New(errs.Argument, "the limit %d is negative", bytes)
	}
	d.budget.limit.Store(int64(bytes))
	return nil
}

// ResetPeak starts the peak anew from the memory in use.
func (d *Device) ResetPeak() error {
	if !d.valid() {
		return errNilDevice
	}
	d.budget.mu.Lock()
	defer d.budget.mu.Unlock()
	d.budget.peak = d.budget.inUse
	return nil
}
