package core

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// withMemory calls get, which allocates size bytes on the device, and counts charged bytes as in use.
func (d *Device) withMemory(size, charged int, get func() error) error {
	if size > d.props.TotalMemory {
		return errs.New(errs.OutOfMemory, "cannot allocate %s: %s has %s in all", errs.Bytes(size), d.name, errs.Bytes(d.props.TotalMemory))
	}
	where := func() string { return fmt.Sprintf("cannot allocate %s on %s", errs.Bytes(size), d.name) }
	if err := d.charge(charged); err != nil {
		return errs.In(where(), err)
	}
	err := d.retryOnOutOfMemory(get)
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
	closeCollected(d.registry.all(), func(r *resource) bool { return r.charged > 0 })
	return d.budget.charge(size)
}

// retryOnOutOfMemory calls try until it does not run out of memory: as things are, after the pending frees,
// and after a garbage collection.
func (d *Device) retryOnOutOfMemory(try func() error) error {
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

// closeCollected closes what the collector has found, and waits for those disposals under way that matter.
func closeCollected(all []*resource, matters func(*resource) bool) {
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
	closeCollected(all, func(*resource) bool { return true })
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
	err := st.withEndEvent(func(dev *Device, e backend.Event) error { return dev.be.SyncEvent(e, backend.Library) })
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
	return cmp.Or(d.drain(), d.smallBuffers.trim(), d.largeBuffers.trim())
}
