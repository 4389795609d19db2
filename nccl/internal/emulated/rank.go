package emulated

import (
	"context"
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// A rank is one rank of a communicator, and implements link.Link.
type rank struct {
	comm  *communicator
	index int
	dev   backend.Device

	current *submission // nil unless the rank waits
	pending []*rankCall // the calls of current that are not matched yet, in order
	failure error
	closed  bool
}

// A submission is a group of calls, which returns when all of them are matched.
type submission struct {
	ranks []*rank
	done  chan struct{}
	err   error
}

// A rankCall is one rank's call.
type rankCall struct {
	link.Call
	rank *rank
}

// Submit waits until the calls are on their streams, so that later work follows them.
func (Transport) Submit(ctx context.Context, links []link.Link, calls []link.Call) error {
	mu.Lock()
	defer mu.Unlock()
	sub := &submission{done: make(chan struct{})}
	for _, l := range links {
		r := l.(*rank)
		r.current = sub
		sub.ranks = append(sub.ranks, r)
	}
	for _, call := range calls {
		r := call.Link.(*rank)
		r.pending = append(r.pending, &rankCall{call, r})
	}
	sub.start()
	if err := await(ctx, sub.done); err != nil {
		for p, peer := range sub.waitsFor() {
			p.rank.fail(fmt.Errorf("rank %d waits in %v for rank %d: %w", p.rank.index, p.Signature, peer.index, err))
			break
		}
	}
	return sub.err
}

// start carries out what the submission makes possible, and fails it if it can never end.
func (sub *submission) start() {
	for _, r := range sub.ranks {
		if r.failure != nil {
			sub.finish(r.failure)
			return
		}
	}
	for _, r := range sub.ranks {
		for r.matchNext() {
		}
	}
	sub.failIfPeerGone()
	sub.failIfDeadlocked()
}

// finish ends the submission, unless that has been done. If err is not nil, it aborts the submission's ranks.
func (sub *submission) finish(err error) {
	if sub.ranks[0].current != sub {
		return
	}
	for _, r := range sub.ranks {
		r.current, r.pending = nil, nil
	}
	sub.err = err
	close(sub.done)
	if err != nil {
		for _, r := range sub.ranks {
			r.fail(err)
		}
	}
}

// markEnqueued removes a call that is on its stream.
func (p *rankCall) markEnqueued() {
	r := p.rank
	r.pending = slices.DeleteFunc(r.pending, func(q *rankCall) bool { return q == p })
	if !slices.ContainsFunc(r.current.ranks, func(r *rank) bool { return len(r.pending) > 0 }) {
		r.current.finish(nil)
	}
}

// fail aborts the rank, and through it all who wait for it.
func (r *rank) fail(cause error) { failAll(cause, r) }

// failAll aborts the ranks together, so that each has the cause itself and not another's failure.
func failAll(cause error, ranks ...*rank) {
	ranks = slices.DeleteFunc(slices.Clone(ranks), (*rank).gone)
	for _, r := range ranks {
		r.failure = link.Aborted(cause)
	}
	for _, r := range ranks {
		if r.current != nil {
			r.current.finish(r.failure)
		}
	}
	for _, r := range ranks {
		r.comm.failWaitersOfGone()
	}
}

func (r *rank) gone() bool { return r.closed || r.failure != nil }

func (r *rank) Err() error {
	mu.Lock()
	defer mu.Unlock()
	return r.failure
}

func (r *rank) Abort(cause error) {
	mu.Lock()
	defer mu.Unlock()
	r.fail(cause)
}

func (r *rank) Close() {
	mu.Lock()
	defer mu.Unlock()
	r.closed = true
	r.comm.failWaitersOfGone()
}
