package opt

// The pass "strength" gives an address that is affine in its loop a pointer of
// its own, which each iteration advances. That replaces 64-bit multiplications
// by one addition. Both forms are equal modulo 2^64, so nothing need be known about overflow.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// maxPointers is how many such pointers a loop gets. Each takes two registers throughout.
const maxPointers = 8

func reduceStrength(f *ir.Func) bool {
	return eachLoop(f, -1, func(l *loop) bool {
		if !l.isTunable() {
			return false
		}
		e := newEvolution(l)
		e.byIteration()
		var addresses []*ir.Value
		for _, b := range l.everyIteration() {
			for _, v := range b.Values {
				if !v.Op.IsAccess() {
					continue
				}
				// Offsets in shared and local memory are short, and cheap as they are.
				p, _ := splitAddress(v.Args[0])
				if p.Op == ir.OpAddPtr && !isOwnObject(object(p)) && !slices.Contains(addresses, p) && e.of(p) != nil && !e.of(p).slope.Is(0) {
					addresses = append(addresses, p)
				}
			}
		}
		if len(addresses) > maxPointers {
			return false
		}
		for _, p := range addresses {
			a, pointer := e.of(p), at(l.header, p.Pos).Phi(ir.Ptr)
			pointer.AddIncoming(l.preheader, a.first)
			pointer.AddIncoming(l.latch, at(l.latch, p.Pos).Op(ir.OpAddPtr, pointer, a.slope))
			p.ReplaceWith(pointer)
		}
		return len(addresses) > 0
	})
}
