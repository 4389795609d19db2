package emulated

import (
	"fmt"
	"iter"
	"strings"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// needs iterates over the submission's waiting calls, each with every rank that has yet to make its own.
func (sub *submission) needs() iter.Seq2[*part, *rank] {
	return func(yield func(*part, *rank) bool) {
		for _, r := range sub.ranks {
			if r.current == sub && !r.needs(yield) {
				return
			}
		}
	}
}

func (r *rank) needs(yield func(*part, *rank) bool) bool {
	place := 0 // among r's collective calls
	for _, p := range r.pending {
		if !p.Kind.Collective() {
			if !yield(p, r.world.ranks[p.Peer]) {
				return false
			}
			continue
		}
		for _, peer := range r.world.all() {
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

// wakeForsaken fails the submissions that wait for a rank that has gone.
func (w *world) wakeForsaken() {
	for _, r := range w.all() {
		if r.current != nil {
			r.current.failIfForsaken()
		}
	}
}

func (sub *submission) failIfForsaken() {
	for p, peer := range sub.needs() {
		if !peer.gone() {
			continue
		}
		why := peer.failure
		if why == nil {
			why = errs.New(link.ErrMismatch, "it has closed the communicator")
		}
		p.rank.fail(fmt.Errorf("rank %d waits in %v for rank %d, which has left: %w", p.rank.index, p.Terms, peer.index, why))
		return
	}
}

// failIfDeadlocked looks for a cycle of waits. A waiting rank makes no further call, so none can be broken,
// and a new one passes through the newest submission.
func (sub *submission) failIfDeadlocked() {
	var cycle []*rank
	var story []string
	seen := map[*submission]bool{}
	var leadsBack func(from *submission) bool
	leadsBack = func(from *submission) bool {
		seen[from] = true
		for p, peer := range from.needs() {
			if next := peer.current; next == sub || next != nil && !seen[next] && leadsBack(next) {
				cycle = append(cycle, p.rank)
				story = append(story, fmt.Sprintf("rank %d waits in %v for rank %d", p.rank.index, p.Terms, peer.index))
				return true
			}
		}
		return false
	}
	if leadsBack(sub) {
		failAll(errs.New(link.ErrMismatch, "deadlock: %s", strings.Join(story, "; ")), cycle...)
	}
}
