package nccl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// An access is memory that one call of a batch reads or writes.
type access struct {
	device     *core.Device
	start, end uint64
	writes     bool
	call       int
}

// checkConflicts refuses a batch in which one call writes what another uses, since they run in no order.
func (b *batch) checkConflicts() error {
	defer func() {
		clear(b.accesses)
		b.accesses = b.accesses[:0]
	}()
	for i := range b.held {
		switch dst, src := &b.held[i].dst, &b.held[i].src; {
		case !dst.HasAlloc() || !src.HasAlloc() || !dst.Overlaps(*src):
			b.addAccess(i, dst, true)
			b.addAccess(i, src, false)
		case dst.Size() >= src.Size(): // in place, so the larger side holds the other
			b.addAccess(i, dst, true)
		default:
			b.addAccess(i, src, true)
		}
	}
	slices.SortFunc(b.accesses, func(x, y access) int {
		if x.device != y.device {
			return strings.Compare(x.device.Name(), y.device.Name())
		}
		return cmp.Compare(x.start, y.start)
	})
	// It is enough to compare with the access that ends last: if a write that ends sooner overlaps this one,
	// then it overlaps that one too, and the loop has already returned.
	var furthest access
	for _, c := range b.accesses {
		if c.device == furthest.device && c.start < furthest.end && (c.writes || furthest.writes) {
			first, second := min(c.call, furthest.call), max(c.call, furthest.call)
			return errs.New(errs.Overlap, "call %d (%v) and call %d (%v) share memory that one of them writes, and a group's calls run in no order",
				first+1, b.calls[first].Signature, second+1, b.calls[second].Signature)
		}
		if c.device != furthest.device || c.end > furthest.end {
			furthest = c
		}
	}
	return nil
}

func (b *batch) addAccess(call int, w *core.Window, writes bool) {
	if w.Size() > 0 {
		b.accesses = append(b.accesses, access{w.Device(), w.Addr(), w.Addr() + uint64(w.Size()), writes, call})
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
