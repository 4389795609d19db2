package nccl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// A claim is memory that one call of a batch reads or writes.
type claim struct {
	device     *core.Device
	start, end uint64
	writes     bool
	call       int
}

// checkClaims refuses a batch in which one call writes what another uses, since they run in no order.
func (b *batch) checkClaims() error {
	if len(b.calls) < 2 {
		return nil
	}
	for i := range b.held {
		switch dst, src := &b.held[i].dst, &b.held[i].src; {
		case !dst.Overlaps(*src):
			b.claim(i, dst, true)
			b.claim(i, src, false)
		case dst.Size() >= src.Size(): // in place, so the larger side holds the other
			b.claim(i, dst, true)
		default:
			b.claim(i, src, true)
		}
	}
	slices.SortFunc(b.claims, func(x, y claim) int {
		return cmp.Or(strings.Compare(x.device.Name(), y.device.Name()), cmp.Compare(x.start, y.start))
	})
	// Until a conflict is found, a claim that writes reaches furthest of all, so that one is all there is to compare with.
	var furthest claim
	for _, c := range b.claims {
		if c.device == furthest.device && c.start < furthest.end && (c.writes || furthest.writes) {
			first, second := min(c.call, furthest.call), max(c.call, furthest.call)
			return errs.New(errs.Overlap, "call %d (%v) and call %d (%v) share memory that one of them writes, and a group's calls run in no order",
				first+1, b.calls[first].Terms, second+1, b.calls[second].Terms)
		}
		if c.device != furthest.device || c.end > furthest.end {
			furthest = c
		}
	}
	return nil
}

func (b *batch) claim(call int, w *core.Window, writes bool) {
	if w.Size() > 0 {
		b.claims = append(b.claims, claim{w.Device(), w.Addr(), w.Addr() + uint64(w.Size()), writes, call})
	}
}

// checkSelfSends refuses a batch in which a rank sends to itself more or less often than it receives from itself.
func (b *batch) checkSelfSends() error {
	for i := range b.calls {
		if c := b.held[i].comm; b.isSelfSend(i, c) && b.selfSendBalance(c) != 0 {
			return errs.New(errs.Argument, "rank %d is its own peer, which takes a Group with a Recv for each Send", c.rank)
		}
	}
	return nil
}

func (b *batch) isSelfSend(i int, c *Comm) bool {
	return b.held[i].comm == c && !b.calls[i].Kind.Collective() && b.calls[i].Peer == c.rank
}

func (b *batch) selfSendBalance(c *Comm) (balance int) {
	for i := range b.calls {
		switch {
		case !b.isSelfSend(i, c):
		case b.calls[i].Kind == link.Send:
			balance++
		default:
			balance--
		}
	}
	return balance
}
