package core

import (
	"context"
	"errors"
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A user is a stream that has used a resource.
type user struct {
	st    *stream
	event backend.Event // recorded after the last use; if zero, all of the stream's work stands for it
}

func (r *resource) findUser(st *stream) *user {
	for i := range r.users {
		if r.users[i].st == st {
			return &r.users[i]
		}
	}
	return nil
}

// addUser lists st as a user of r, which the caller holds. A new user first waits until r is ready.
func (r *resource) addUser(st *stream) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.findUser(st) != nil {
		r.latest.Store(st)
		return nil
	}
	// The lock is kept, or another goroutine could find st listed and get its work in before the wait.
	if r.ready != 0 {
		if err := st.dev.be.Wait(st.handle, r.ready); err != nil {
			return err
		}
	}
	if len(r.users) == cap(r.users) && len(r.users) >= 8 && r.waiters == 0 {
		r.users = slices.DeleteFunc(r.users, user.prune)
	}
	r.users = append(r.users, user{st: st})
	r.latest.Store(st)
	return nil
}

// prune gives up a user whose stream is closed and whose work has ended, so that long-lived memory
// does not collect every stream that ever used it.
func (u user) prune() bool {
	if _, disposing := u.st.state(); !disposing { // a call that holds it may yet enqueue
		return false
	}
	done := true
	err := u.withEndEvent(func(dev *Device, e backend.Event) (err error) {
		done, err = dev.be.EventDone(e, backend.Bookkeeping)
		return err
	})
	if err != nil || !done {
		return false
	}
	u.st.dev.recycle(u.event)
	return true
}

// used notes that st has just been given work on r.
func (r *resource) used(st *stream) {
	if !r.eventPerUse && !st.borrowed {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	u := r.findUser(st)
	switch {
	case u == nil:
		return
	case u.event == 0:
		u.event, _ = st.record()
	case st.dev.be.Record(u.event, st.handle) != nil:
		u.event = 0 // not recycled: somebody may be waiting for it
	}
	// If recording failed, the stream stands for the use. A borrowed one cannot, since its owner may destroy it.
	if u.event == 0 && st.borrowed {
		_ = st.waitIdle(backend.BackgroundThenNotify) // a fault shows in the next call
	}
}

// withEndEvent calls visit with an event that follows the user's work, unless that is known to have ended.
func (u user) withEndEvent(visit func(*Device, backend.Event) error) error {
	switch {
	case u.event != 0:
		return visit(u.st.dev, u.event)
	case u.st.borrowed:
		return nil
	}
	return u.st.withEndEvent(visit)
}

// orderBefore makes st wait for the work of r's other users. The caller holds r or is disposing of it.
func (r *resource) orderBefore(st *stream) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, u := range r.users {
		if u.st != st {
			if err := u.withEndEvent(st.wait); err != nil {
				return err
			}
		}
	}
	return nil
}

// await blocks until the work of r's users has ended. The caller holds r or is disposing of it.
func (r *resource) await(ctx context.Context, w backend.Waiter) error {
	r.mu.Lock()
	users := slices.Clone(r.users)
	r.waiters++
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		r.waiters--
		r.mu.Unlock()
	}()
	for _, u := range users {
		err := u.withEndEvent(func(dev *Device, e backend.Event) error { return dev.waitEvent(ctx, e, w) })
		if err != nil {
			return err
		}
	}
	return nil
}

// waitUsersIdle waits in the background for r's users, and reports whether their work is known to have ended.
func (r *resource) waitUsersIdle(w backend.Waiter) bool {
	for range 3 {
		if err := r.await(context.Background(), w); err == nil || errors.Is(err, errs.Fault) {
			return true
		}
	}
	return false
}
