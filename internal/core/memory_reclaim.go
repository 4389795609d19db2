package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// withMemory calls get, which allocates for req on the stream, and counts charged bytes as in use.
func (st *stream) withMemory(req Request, charged int, get func() error) error {
	d, size := st.dev, req.Size
	if req.Kind == Managed && d.traits.Oversubscribes {
		if size-d.props.TotalMemory > hostmem.Total() {
			return errs.New(errs.OutOfMemory, "cannot allocate %s: %s has %s in all, and the host %s",
				errs.Bytes(size), d.name, errs.Bytes(d.props.TotalMemory), errs.Bytes(hostmem.Total()))
		}
	} else if size > d.props.TotalMemory {
		return errs.New(errs.OutOfMemory, "cannot allocate %s: %s has %s in all", errs.Bytes(size), d.name, errs.Bytes(d.props.TotalMemory))
	}
	where := func() string { return fmt.Sprintf("cannot allocate %s on %s", errs.Bytes(size), d.name) }
	if err := st.charge(charged, req.Optional); err != nil {
		return errs.In(where(), err)
	}
	var err error
	if req.Optional {
		err = get()
	} else {
		err = d.retryOnOutOfMemory(st.ctx, get)
	}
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

// charge counts size bytes as in use, after a garbage collection if the limit calls for one and that may help.
// A Run waits for pending memory, so that the limit bounds what the device really holds.
func (st *stream) charge(size int, optional bool) error {
	d, inRun := st.dev, st.request != nil
	ok, err := d.budget.charge(size, inRun)
	if optional && !ok {
		return cmp.Or(err, errs.New(errs.OutOfMemory, "freed memory has not yet come back under the limit"))
	}
	if err != nil && d.budget.collectionMayHelp(size) {
		if err := d.collect(st.ctx); err != nil {
			return err
		}
		ok, err = d.budget.charge(size, inRun)
	}
	if ok || err != nil {
		return err
	}
	defer d.poller.watchAll()()
	err = backend.Poll(st.ctx, func() (bool, error) { return d.budget.charge(size, true) })
	if err != nil && !errors.Is(err, errs.OutOfMemory) {
		return errs.In("waiting for freed memory to come back under the limit", err)
	}
	return err
}

// A collector lets the calls that need a garbage collection at the same time share one.
type collector struct {
	mu    sync.Mutex
	begun atomic.Uint64
}

// collect closes all that the program has forgotten. If ctx ends first it returns, and the collection goes on.
func (d *Device) collect(ctx context.Context) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		d.collectOrShare()
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return errs.In("waiting for a garbage collection", ctx.Err())
	}
}

func (d *Device) collectOrShare() {
	c := &d.collector
	before := c.begun.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.begun.CompareAndSwap(before, before+1) { // otherwise one has begun since this call did, and has ended
		runtime.GC()
		d.closeCollected()
	}
}

// closeCollected closes what the collector has found. Cleanups have rarely run when runtime.GC returns,
// but weak pointers are already nil.
func (d *Device) closeCollected() {
	all := append(d.registry.all(), d.streams.all()...)
	for _, r := range all {
		if r.collected() {
			_, _ = r.close() // a fault shows again in the next call
		}
	}
	for range 2 { // disposing of a graph may start the disposal of its memory
		for _, r := range all {
			for _, disposing := r.state(); disposing && !r.disposed.Load(); {
				runtime.Gosched() // a cleanup got there first, and is nearly done
			}
		}
	}
}

// retryOnOutOfMemory calls try until it does not run out of memory: as things are, with what can be given back at once,
// after the pending frees, and after a garbage collection.
func (d *Device) retryOnOutOfMemory(ctx context.Context, try func() error) error {
	err := try()
	for attempt := 0; attempt < 3 && errors.Is(err, errs.OutOfMemory); attempt++ {
		if attempt == 2 {
			if err := d.collect(ctx); err != nil {
				return err
			}
		}
		if attempt > 0 {
			if err := d.waitForFrees(ctx); err != nil {
				return err
			}
		}
		if err := d.releaseUnused(); err != nil {
			return err
		}
		err = try()
	}
	return err
}

// waitForFrees waits until all that has been freed so far, or collected, has come back.
func (d *Device) waitForFrees(ctx context.Context) error {
	d.closeCollected()
	disposals := slices.DeleteFunc(d.registry.all(), func(r *resource) bool {
		_, disposing := r.state()
		return !disposing
	})
	err := backend.Poll(ctx, func() (bool, error) {
		for len(disposals) > 0 && disposals[0].ended.Load() {
			disposals = disposals[1:]
		}
		return len(disposals) == 0, nil
	})
	for _, st := range d.poller.streams() {
		frees, _ := st.countFrees()
		err = cmp.Or(err, backend.Poll(ctx, func() (bool, error) {
			if _, ended := st.countFrees(); ended < frees {
				st.poll(backend.Background)
			}
			_, ended := st.countFrees()
			return ended >= frees, nil
		}))
	}
	return err
}

func (st *stream) countFrees() (all, ended uint64) {
	st.dev.poller.mu.Lock()
	defer st.dev.poller.mu.Unlock()
	return st.completions.frees, st.completions.freesEnded
}

// releaseUnused gives the driver back the cached memory, and what the pool holds for reuse.
func (d *Device) releaseUnused() error {
	d.poller.pollAll()
	for _, r := range d.streams.all() {
		r.stream.confirmIfIdle()
	}
	return cmp.Or(d.cache.releaseAll(), d.spareStreams.trim(d), d.be.Trim())
}

// confirmIfIdle is confirm for the frees that got no event, because the stream was idle when it was polled.
func (st *stream) confirmIfIdle() {
	if frees, _ := st.countFrees(); frees == 0 {
		return
	}
	if idle, _ := st.idle(backend.Probe); !idle {
		return
	}
	_ = st.withEndEvent(func(_ *Device, e backend.Event) error { // without an event, the pool just keeps more
		const patience = 2 * time.Millisecond // for the event itself
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if st.dev.waitEvent(ctx, e, backend.Probe) == nil {
			st.confirm(e)
		}
		return nil
	})
}

// Trim waits for the pending frees, and gives all that is kept for reuse back to the system.
func (d *Device) Trim() error {
	if err := d.Start(); err != nil {
		return err
	}
	return cmp.Or(d.waitForFrees(context.Background()), d.releaseUnused(), d.staging.trim(), d.queues.trim(d))
}
