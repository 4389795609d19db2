package opt

// The pass "cfg" simplifies the graph of blocks. It takes branches on
// constants, ends a block at a check that always fails, turns a branch to a
// panic into a check, joins a block to its only predecessor, skips empty
// blocks, and sends an edge on which a block's branch is known straight on.
// Each step keeps every path's sequence of effects.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func simplifyCFG(f *ir.Func) (changed bool) {
	for _, step := range []func(*ir.Block) bool{simplifyTerminator, branchToCheck, joinSuccessors, skipEmpty} {
		stepChanged := false
		for _, b := range f.Blocks {
			if len(b.Values) > 0 && step(b) {
				stepChanged = true
			}
		}
		if stepChanged {
			f.Tidy()
			changed = true
		}
	}
	return changed || threadJumps(f)
}

func alwaysFails(v *ir.Value) bool { return v.Op == ir.OpCheck && v.Args[0].Is(0) }

func simplifyTerminator(b *ir.Block) bool {
	if i := slices.IndexFunc(b.Values, alwaysFails); i >= 0 && b.Values[i+1].Op != ir.OpUnreachable {
		b.Values = b.Values[:i+1]
		at(b, b.Values[i].Pos).Op(ir.OpUnreachable)
		return true
	}
	switch t := b.Terminator(); {
	case t.Op != ir.OpIf:
		return false
	case t.Args[0].IsConst():
		endWith(b).Jump(t.Blocks[1-t.Args[0].Aux])
	case t.Args[0].Op == ir.OpNot:
		t.Args[0], t.Aux = t.Args[0].Args[0], 0
		slices.Reverse(t.Blocks)
	default:
		return false
	}
	return true
}

// branchToCheck turns `if c { panic(...) }` into a check, which the passes for checks then see.
func branchToCheck(b *ir.Block) bool {
	t := b.Terminator()
	if t.Op != ir.OpIf {
		return false
	}
	for side, target := range t.Blocks {
		n := len(target.Values) - 2
		if n < 0 || n > speculated || !alwaysFails(target.Values[n]) || target.Terminator().Op != ir.OpUnreachable ||
			slices.ContainsFunc(target.Values[:n], func(v *ir.Value) bool { return !v.Op.IsPure() }) {
			continue
		}
		build, c, ok := endWith(b), newCloner(b.Func), t.Args[0]
		if side == 0 {
			ok = build.Op(ir.OpNot, ok)
		}
		for _, v := range target.Values[:n+1] {
			c.instruction(build, v)
		}
		c.values[target.Values[n]].Args[0] = ok
		build.Jump(t.Blocks[1-side])
		return true
	}
	return false
}

func joinSuccessors(b *ir.Block) (changed bool) {
	for b.Terminator().Op == ir.OpJump && len(b.Succs()[0].Preds) == 1 {
		next := b.Succs()[0]
		b.Values = b.Values[:len(b.Values)-1]
		for _, v := range next.Values {
			if v.Op == ir.OpPhi {
				v.ReplaceWith(v.Args[0])
			} else {
				v.Block, b.Values = b, append(b.Values, v)
			}
		}
		next.Values, changed, b.Unrolled = nil, true, b.Unrolled || next.Unrolled
		for _, s := range b.Succs() {
			renamePred(s, next, b)
		}
	}
	return changed
}

// skipEmpty sends the edges of b past blocks that only jump.
func skipEmpty(b *ir.Block) (changed bool) {
	for _, empty := range b.Succs() {
		if len(empty.Values) > 1 || empty.Terminator().Op != ir.OpJump {
			continue
		}
		to := empty.Succs()[0]
		if len(to.Values) == 1 && to.Terminator().Op == ir.OpJump {
			continue // its own turn comes first, and an empty endless loop has none
		}
		if !slices.Contains(b.Succs(), to) {
			retarget(b, empty, to)
			for _, phi := range to.Phis() {
				setIncoming(phi, b, phi.Incoming(empty))
			}
			changed = true
		} else if agreeOn(to, b, empty) {
			endWith(b).Jump(to)
			return true
		}
	}
	return changed
}

// agreeOn reports whether to's phis get the same values from a as from b.
func agreeOn(to, a, b *ir.Block) bool {
	return !slices.ContainsFunc(to.Phis(), func(phi *ir.Value) bool { return phi.Incoming(a) != phi.Incoming(b) })
}

// threadJumps finds blocks that do little but branch on a phi. A predecessor
// that makes the branch constant gets its own copy. Loop headers are left
// alone, since copying one would give the loop a second entry.
func threadJumps(f *ir.Func) (changed bool) {
	const maxCopies, maxBody = 32, 2
	for range maxCopies {
		var pred, block *ir.Block
		seen := make([]bool, f.NumBlocks())
		for _, b := range f.Blocks {
			isHeader := slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !seen[p.ID] })
			seen[b.ID] = true
			if isHeader || len(b.Preds) < 2 || b.Terminator().Op != ir.OpIf || len(body(b)) > maxBody ||
				slices.ContainsFunc(body(b), hasEffect) || slices.ContainsFunc(b.Succs(), func(s *ir.Block) bool { return seen[s.ID] }) {
				continue
			}
			if i := slices.IndexFunc(b.Preds, func(p *ir.Block) bool { return decides(p, b) }); i >= 0 && !usesOwnPhis(b.Preds[i], b) {
				pred, block = b.Preds[i], b
				break
			}
		}
		if block == nil {
			break
		}
		duplicateFor(pred, block)
		changed = true
	}
	return changed
}

// decides reports whether b's branch is a constant on the edge from pred.
func decides(pred, b *ir.Block) bool {
	incoming := func(v *ir.Value) *ir.Value {
		if v.Op == ir.OpPhi && v.Block == b {
			return v.Incoming(pred)
		}
		return v
	}
	cond := b.Terminator().Args[0]
	if cond.Op.IsCompare() && cond.Block == b {
		return incoming(cond.Args[0]).IsConst() && incoming(cond.Args[1]).IsConst()
	}
	return cond.Op == ir.OpPhi && incoming(cond).IsConst()
}
