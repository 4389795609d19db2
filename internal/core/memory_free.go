package core

import (
	"errors"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

func freeNothing(r *resource) error {
	r.finish()
	return nil
}

// freePooled frees behind the work of the memory's own users, and no other. If that work is on one stream,
// the free follows it there. Otherwise the host waits for it, so that no stream comes to wait for another.
func freePooled(r *resource) error {
	d := r.dev
	d.budget.beginPending(r.charged)
	if st := r.onlyBusyUser(); st != nil {
		if open, err := st.free(r.addr, r.charged); open && (err == nil || errors.Is(err, errs.Fault)) {
			r.finish()
			return err
		}
	}
	r.afterUsers(backend.Background, func(ended bool) {
		defer r.finish()
		if ended { // leaking is better than reuse under running work
			if _, err := d.frees.st.free(r.addr, r.charged); err == nil || errors.Is(err, errs.Fault) {
				return
			}
		}
		d.budget.endPending(r.charged)
	})
	return nil
}

// onlyBusyUser returns a stream on which a free follows all the work that uses r, or nil.
func (r *resource) onlyBusyUser() *stream {
	idle := r.dev.frees.st
	only := idle
	for _, u := range r.users {
		if len(r.users) > 1 {
			if done, _ := u.done(backend.Probe); done {
				continue
			}
		}
		if only != idle || u.st.borrowed || u.st.dev != r.dev {
			return nil
		}
		only = u.st
	}
	return only
}

// free frees pooled memory behind the stream's work, and counts its bytes as pending until then.
// It reports false if the stream is gone.
func (st *stream) free(addr uint64, bytes int) (open bool, err error) {
	st.life.RLock()
	if st.destroyed {
		st.life.RUnlock()
		return false, nil
	}
	if err = st.dev.be.Free(st.handle, addr); err == nil || errors.Is(err, errs.Fault) {
		st.noteFree(bytes)
	}
	st.life.RUnlock()
	// Under a limit, Runs wait for the bytes, which must not seem to be behind whatever the stream is given next.
	if closed, _ := st.state(); !closed && st.dev.budget.limit.Load() > 0 && st != st.dev.frees.st {
		st.coverFrees()
	}
	return true, err
}

// disposeIntoCache returns a dispose function for memory that is not the pool's.
func (d *Device) disposeIntoCache(b *cachedBlock) func(*resource) error {
	return func(r *resource) error {
		d.budget.beginPending(r.charged)
		r.afterUsers(backend.Background, func(ended bool) {
			if ended { // leaking is better than reuse under running work
				d.cache.put(b)
			}
			d.budget.endPending(r.charged)
			r.finish()
		})
		return nil
	}
}

// disposeInBackground returns a dispose function that calls giveBack, which may block, once the users' work has ended.
func disposeInBackground(w backend.Waiter, giveBack func() error) func(*resource) error {
	return func(r *resource) error {
		r.afterUsers(w, func(ended bool) {
			go func() {
				defer r.finish()
				if ended {
					r.dev.blocking.Lock()
					defer r.dev.blocking.Unlock()
					_ = giveBack() // nobody is left to tell; a fault will show in the next call
				}
			}()
		})
		return nil
	}
}
