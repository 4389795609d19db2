package opt

// The pass "licm" moves out of a loop what is the same in every iteration. A
// pure instruction can always move. A load moves if nothing in the loop may
// change its bytes, and if the first iteration would have reached it with no
// check, branch or wait before it. A check moves under the same condition.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func hoistInvariants(f *ir.Func) (changed bool) {
	eachLoop(f, -1, func(l *loop) bool {
		for _, b := range l.blocks {
			certain, kept := b == l.header, b.Values[:0:0]
			for _, v := range b.Values {
				if !slices.ContainsFunc(v.Args, l.defines) && canHoist(l, v, certain) {
					moveTo(l.preheader, v)
					changed = true
					continue
				}
				kept = append(kept, v)
				certain = certain && (!hasEffect(v) || v.Op == ir.OpStore)
			}
			b.Values = kept
		}
		return false // the blocks are as they were
	})
	return changed
}

func canHoist(l *loop, v *ir.Value, certain bool) bool {
	switch {
	case v.Op == ir.OpLoad:
		at := locationOf(v)
		return certain && !contains(l.blocks, func(w *ir.Value) bool { return mayChange(w, at) })
	case v.Op == ir.OpCheck:
		return certain
	case l.header.Rolled && !certain:
		return false // the loop runs about once, and this may not run at all
	}
	return v.Op.IsPure()
}
