package core

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A user is a stream that has used a resource.
type user struct {
	st    *stream
	event backend.Event // recorded after the last use; if zero, all of the stream's work stands for it
}

// A resource with more users than this keeps an index of them, and drops those that are gone.
const fewUsers = 8

func (r *resource) findUser(st *stream) *user {
	if r.userIndex != nil {
		if i, ok := r.userIndex[st]; ok {
			return &r.users[i]
		}
		return nil
	}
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
	if len(r.users) >= fewUsers+r.pruneAt && r.waiters == 0 {
		r.prune()
	}
	// The lock is kept, or another goroutine could find st listed and get its work in before the wait.
	if r.ready != 0 && !r.isReady {
		if err := st.dev.be.Wait(st.handle, r.ready); err != nil {
			return err
		}
	}
	if r.userIndex != nil {
		r.userIndex[st] = len(r.users)
	}
	r.users = append(r.users, user{st: st})
	r.latest.Store(st)
	return nil
}

// prune drops the users whose streams are closed and whose work has ended, so that long-lived memory
// does not collect every stream that ever used it.
func (r *resource) prune() {
	r.users = slices.DeleteFunc(r.users, func(u user) bool {
		if _, disposing := u.st.state(); !disposing { // a call that holds it may yet enqueue
			return false
		}
		if done, err := u.done(backend.Bookkeeping); err != nil || !done {
			return false
		}
		u.st.dev.recycle(u.event)
		return true
	})
	if r.pruneAt = 2 * len(r.users); r.userIndex == nil {
		r.userIndex = map[*stream]int{}
	}
	clear(r.userIndex)
	for i, u := range r.users {
		r.userIndex[u.st] = i
	}
	if r.ready != 0 && !r.isReady {
		r.isReady, _ = r.dev.be.EventDone(r.ready, backend.Bookkeeping)
	}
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

// done reports whether the user's work has ended.
func (u user) done(w backend.Waiter) (bool, error) {
	if u.event == 0 && u.st.borrowed {
		return true, nil
	}
	return u.st.reached(u.event, w)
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

// afterUsers calls done, which must not block, once the work of r's users has ended: at once, or on another goroutine.
// The caller is disposing of r.
func (r *resource) afterUsers(w backend.Waiter, done func(ended bool)) {
	var (
		left    atomic.Int64
		unknown atomic.Bool
	)
	one := func(ended bool) {
		if !ended {
			unknown.Store(true)
		}
		if left.Add(-1) == 0 {
			done(!unknown.Load())
		}
	}
	left.Add(1)
	for _, u := range r.users {
		if ended, err := u.done(w); ended || errors.Is(err, errs.Fault) {
			continue
		}
		if left.Add(1); u.event != 0 {
			u.st.onCompletion(&completion{event: u.event, waiter: w, done: one})
		} else {
			u.st.afterWork(w, one)
		}
	}
	one(true)
}

// await blocks until the work of r's users has ended. The caller holds r.
func (r *resource) await(ctx context.Context) error {
	return r.eachUser(func(u user) error {
		return u.withEndEvent(func(dev *Device, e backend.Event) error { return dev.waitEvent(ctx, e, backend.Program) })
	})
}

// orderBefore makes st wait for the work of r's other users. The caller holds r.
func (r *resource) orderBefore(st *stream) error {
	return r.eachUser(func(u user) error {
		if u.st == st {
			return nil
		}
		return u.withEndEvent(st.wait)
	})
}

// eachUser calls visit, which may block, for those who have used r so far. The caller holds r.
func (r *resource) eachUser(visit func(user) error) error {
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
		if err := visit(u); err != nil {
			return err
		}
	}
	return nil
}
