package emulated

import (
	"fmt"
	"iter"
	"strings"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// waitsFor iterates over the submission's waiting calls, each with every rank that has yet to make its own.
func (sub *submission) waitsFor() iter.Seq2[*rankCall, *rank] {
	return func(yield func(*rankCall, *rank) bool) {
		for _, r := range sub.ranks {
			if r.current == sub && !r.waitsFor(yield) {
				return
			}
		}
	}
}

func (r *rank) waitsFor(yield func(*rankCall, *rank) bool) bool {
	place := 0 // among r's collective calls
	for _, p := range r.pending {
		if !p.Kind.Collective() {
			if !yield(p, r.comm.ranks[p.Peer]) {
				return false
			}
			continue
		}
		for _, peer := range r.comm.all() {
			if peer.collectives() <= place && !yield(p, peer) {
				return false
			}
		}
		place++
	}
	return true
}

// collectives counts the rank's waiting collective calls.
func (r *rank) collectives() (n int) {
	for _, p := range r.pending {
		if p.Kind.Collective() {
			n++
		}
	}
	return n
}

// failWaitersOfGone fails the submissions that wait for a rank that has gone.
func (c *communicator) failWaitersOfGone() {
	for _, r := range c.all() {
		if r.current != nil {
			r.current.failIfPeerGone()
		}
	}
}

func (sub *submission) failIfPeerGone() {
	for p, peer := range sub.waitsFor() {
		if !peer.gone() {
			continue
		}
		why := peer.failure
		if why == nil {
			why = errs.New(link.ErrMismatch, "it has closed the communicator")
		}
		p.rank.fail(fmt.Errorf("rank %d waits in %v for rank %d, which has left: %w", p.rank.index, p.Signature, peer.index, why))
		return
	}
}

// failIfDeadlocked looks for a cycle of waits. A waiting rank makes no further call, so none can be broken,
// and a new one passes through the newest submission.
func (sub *submission) failIfDeadlocked() {
	var cycle []*rank
	var waits []string
	seen := map[*submission]bool{}
	var leadsBack func(from *submission) bool
	leadsBack = func(from *submission) bool {
		seen[from] = true
		for p, peer := range from.waitsFor() {
			if next := peer.current; next == sub || next != nil && !seen[next] && leadsBack(next) {
				cycle = append(cycle, p.rank)
				waits = append(waits, fmt.Sprintf("rank %d waits in %v for rank %d", p.rank.index, p.Signature, peer.index))
				return true
			}
		}
		return false
	}
	if leadsBack(sub) {
		failAll(errs.New(link.ErrMismatch, "deadlock: %s", strings.Join(waits, "; ")), cycle...)
	}
}
