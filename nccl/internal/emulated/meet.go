package emulated

import (
	"slices"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// meetOnce carries out or fails one of r's calls for which the other ranks have come, and reports whether there was one.
func (r *rank) meetOnce() bool {
	for _, p := range r.pending {
		if r.first(p.Kind, p.Peer) != p {
			continue // calls meet in the order in which they were made
		}
		parts, complete := p.meeting()
		err := agree(parts)
		if err == nil && !complete {
			continue
		}
		if err == nil {
			err = exchange(parts)
		}
		if err != nil {
			failAll(err, r.world.all()...)
			return false
		}
		for _, p := range parts {
			p.met()
		}
		return true
	}
	return false
}

// first returns r's oldest collective call, or if kind is Send or Recv, its oldest such call with that peer.
func (r *rank) first(kind link.Kind, peer int) *part {
	for _, p := range r.pending {
		if kind.Collective() && p.Kind.Collective() || p.Kind == kind && p.Peer == peer {
			return p
		}
	}
	return nil
}

// meeting returns the parts that have come to the operation of p, in the order of their ranks or with the sender first.
func (p *part) meeting() (parts []*part, complete bool) {
	switch w := p.rank.world; p.Kind {
	case link.Send:
		parts = []*part{p, w.ranks[p.Peer].first(link.Recv, p.rank.index)}
	case link.Recv:
		parts = []*part{w.ranks[p.Peer].first(link.Send, p.rank.index), p}
	default:
		for _, r := range w.all() {
			parts = append(parts, r.first(p.Kind, 0))
		}
	}
	complete = !slices.Contains(parts, nil)
	return slices.DeleteFunc(parts, func(p *part) bool { return p == nil }), complete
}

func agree(parts []*part) error {
	first := parts[0]
	for _, p := range parts[1:] {
		want := first.Terms
		if !want.Kind.Collective() {
			want.Kind, want.Peer = p.Kind, p.Peer
		}
		if p.Terms != want {
			return errs.New(link.ErrMismatch, "rank %d calls %v, but rank %d calls %v", first.rank.index, first.Terms, p.rank.index, p.Terms)
		}
	}
	return nil
}

// all returns the ranks in order.
func (w *world) all() []*rank {
	all := make([]*rank, w.size)
	for i := range all {
		all[i] = w.ranks[i]
	}
	return all
}
