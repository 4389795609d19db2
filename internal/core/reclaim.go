package core

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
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

// withMemory calls get, which allocates size bytes on the device, and counts charged bytes as in use.
func (d *Device) withMemory(size, charged int, get func() error) error {
	if size > d.props.TotalMemory {
		return errs.New(errs.OutOfMemory, "cannot allocate %s: %s has %s in all", errs.Bytes(size), d.name, errs.Bytes(d.props.TotalMemory))
	}
	where := func() string { return fmt.Sprintf("cannot allocate %s on %s", errs.Bytes(size), d.name) }
	if err := d.charge(charged); err != nil {
		return errs.In(where(), err)
	}
	err := d.persist(get)
	if err == nil {
		d.budget.notePeak()
		return nil
	}
	d.budget.refund(charged)
	if !errors.Is(err, errs.OutOfMemory) {
		return err
	}
	figures := ""
	if s, err := d.Stats(); err == nil {
		figures = fmt.Sprintf(", with %s in use and %s of %s free", errs.Bytes(s.InUse), errs.Bytes(s.Free), errs.Bytes(s.Total))
	}
	return errs.In(where()+figures, err)
}

// charge counts size bytes as in use, after a garbage collection if the limit calls for one.
// Pooled memory stops counting when it is freed, so there are no streams to wait for.
func (d *Device) charge(size int) error {
	if d.budget.charge(size) == nil {
		return nil
	}
	runtime.GC()
	sweep(d.registry.all(), func(r *resource) bool { return r.charged > 0 })
	return d.budget.charge(size)
}

// persist calls try until it does not run out of memory: as things are, after the pending frees,
// and after a garbage collection.
func (d *Device) persist(try func() error) error {
	err := try()
	for _, collect := range [...]bool{false, true} {
		if !errors.Is(err, errs.OutOfMemory) {
			break
		}
		if collect {
			runtime.GC()
		}
		if err := d.drain(); err != nil {
			return err
		}
		err = try()
	}
	return err
}

// sweep closes what the collector has found, and waits for those disposals under way that matter.
func sweep(all []*resource, matters func(*resource) bool) {
	for _, r := range all {
		// Cleanups have rarely run when runtime.GC returns, but weak pointers are already nil.
		if r.owned.Value() == nil && !r.kept.Load() {
			_, _ = r.close() // a fault shows again in the next call
		}
	}
	for range 2 { // disposing of a graph may start the disposal of its memory
		for _, r := range all {
			if _, disposing := r.state(); disposing && matters(r) {
				r.finished.Wait()
			}
		}
	}
}

// drain frees what the collector has found, waits for all pending frees and trims the pool.
func (d *Device) drain() error {
	all := d.registry.all()
	sweep(all, func(*resource) bool { return true })
	for _, r := range all {
		if r.stream != nil && r != d.frees.r {
			if err := r.stream.drain(); err != nil {
				return err
			}
		}
	}
	// Last, since a stream that closes meanwhile hands its frees to this one.
	if err := d.frees.st.drain(); err != nil {
		return err
	}
	return d.be.Trim()
}

func (st *stream) drain() error {
	count := st.freed.Load()
	if count == st.drained.Load() {
		return nil
	}
	err := st.mark(func(dev *Device, e backend.Event) error { return dev.be.SyncEvent(e, backend.Library) })
	if err == nil {
		st.drained.Store(count)
	}
	return err
}

// Trim waits for the pending frees, and gives unused pool and staging memory back to the system.
func (d *Device) Trim() error {
	if err := d.Start(); err != nil {
		return err
	}
	return cmp.Or(d.drain(), d.small.trim(), d.bulk.trim())
}
