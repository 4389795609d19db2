package emulated

import (
	"slices"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// matchNext carries out or fails one of r's calls that the other ranks have matched, and reports whether there was one.
func (r *rank) matchNext() bool {
	for _, p := range r.pending {
		if r.first(p.Kind, p.Peer) != p {
			continue // calls are matched in the order in which they were made
		}
		calls, complete := p.matchingCalls()
		err := checkSignatures(calls)
		if err == nil && !complete {
			continue
		}
		if err == nil {
			err = exchange(calls)
		}
		if err != nil {
			failAll(err, r.comm.all()...)
			return false
		}
		for _, p := range calls {
			p.markEnqueued()
		}
		return true
	}
	return false
}

// first returns r's oldest collective call, or if kind is Send or Recv, its oldest such call with that peer.
func (r *rank) first(kind link.Kind, peer int) *rankCall {
	for _, p := range r.pending {
		if kind.Collective() && p.Kind.Collective() || p.Kind == kind && p.Peer == peer {
			return p
		}
	}
	return nil
}

// matchingCalls returns the calls made so far for the operation of p, in the order of their ranks or with the sender first.
func (p *rankCall) matchingCalls() (calls []*rankCall, complete bool) {
	switch c := p.rank.comm; p.Kind {
	case link.Send:
		calls = []*rankCall{p, c.ranks[p.Peer].first(link.Recv, p.rank.index)}
	case link.Recv:
		calls = []*rankCall{c.ranks[p.Peer].first(link.Send, p.rank.index), p}
	default:
		for _, r := range c.all() {
			calls = append(calls, r.first(p.Kind, 0))
		}
	}
	complete = !slices.Contains(calls, nil)
	return slices.DeleteFunc(calls, func(p *rankCall) bool { return p == nil }), complete
}

func checkSignatures(calls []*rankCall) error {
	first := calls[0]
	for _, p := range calls[1:] {
		want := first.Signature
		if !want.Kind.Collective() {
			want.Kind, want.Peer = p.Kind, p.Peer
		}
		if p.Signature != want {
			return errs.New(link.ErrMismatch, "rank %d calls %v, but rank %d calls %v", first.rank.index, first.Signature, p.rank.index, p.Signature)
		}
	}
	return nil
}

// all returns the ranks in order.
func (c *communicator) all() []*rank {
	all := make([]*rank, c.size)
	for i := range all {
		all[i] = c.ranks[i]
	}
	return all
}
