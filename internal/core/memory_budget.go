package core

import (
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// A budget counts the device memory that the program has allocated and not freed.
type budget struct {
	mu                 sync.Mutex
	inUse, peak, limit int
	unpooled           atomic.Int64 // bytes that the pool does not know of
}

func (b *budget) charge(size int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.limit > 0 && size > 0 && size > b.limit-b.inUse {
		return errs.New(errs.OutOfMemory, "%s are in use, under a limit of %s", errs.Bytes(b.inUse), errs.Bytes(b.limit))
	}
	b.inUse += size
	return nil
}

func (b *budget) notePeak() {
	b.mu.Lock()
	b.peak = max(b.peak, b.inUse)
	b.mu.Unlock()
}

func (b *budget) refund(size int) {
	if size > 0 {
		b.mu.Lock()
		b.inUse -= size
		b.mu.Unlock()
	}
}

// Stats converts to devmem.Stats, which documents the fields.
type Stats struct{ InUse, Peak, Reserved, Limit, Free, Total int }

// Stats reports on the device's memory.
func (d *Device) Stats() (Stats, error) {
	if err := d.Start(); err != nil {
		return Stats{}, err
	}
	pool, free, err := d.be.Usage()
	if err != nil {
		return Stats{}, err
	}
	b := &d.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	return Stats{b.inUse, b.peak, pool + int(b.unpooled.Load()), b.limit, free, d.props.TotalMemory}, nil
}

// SetLimit bounds the memory in use; 0 lifts the bound.
func (d *Device) SetLimit(bytes int) error {
	if !d.valid() {
		return errNilDevice
	}
	if bytes < 0 {
		return errs.New(errs.Argument, "the limit %d is negative", bytes)
	}
	d.budget.mu.Lock()
	defer d.budget.mu.Unlock()
	d.budget.limit = bytes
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
