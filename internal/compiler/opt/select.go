package opt

// The pass "select" replaces short branches by selects, and joins the branches
// of && and || into one. Only pure instructions run on paths where they did not
// before, and those cannot fault or be seen.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func convertIfs(f *ir.Func) (changed bool) {
	touched := make([]bool, f.NumBlocks()) // its Preds or phis may be out of date
	for _, b := range slices.Backward(f.Blocks) {
		t := b.Terminator()
		if t.Op != ir.OpIf || touched[b.ID] || touched[t.Blocks[0].ID] || touched[t.Blocks[1].ID] {
			continue
		}
		if flattenArms(b) || joinConditions(b, 0) || joinConditions(b, 1) {
			changed, touched[b.ID], touched[t.Blocks[0].ID], touched[t.Blocks[1].ID] = true, true, true, true
		}
	}
	return changed
}

// speculationCost returns what it costs to run b when it is not needed; more than speculated if it must not.
func speculationCost(b *ir.Block) int {
	if len(b.Preds) != 1 || len(b.Phis()) > 0 {
		return speculated + 1
	}
	for _, v := range body(b) {
		if !v.Op.IsPure() || isSlow(v) {
			return speculated + 1
		}
	}
	return size([]*ir.Block{b})
}

// isSlow reports whether the GPU has no one instruction for v.
func isSlow(v *ir.Value) bool {
	return isDivision(v.Op) && !v.Args[1].IsConst() || v.Op == ir.OpFDiv || v.Op == ir.OpSqrt
}

// speculate moves the instructions of arm to the end of b.
func speculate(b, arm *ir.Block) {
	for _, v := range body(arm) {
		moveTo(b, v)
	}
}

// flattenArms converts an if, with or without an else, whose arms meet again at once.
func flattenArms(b *ir.Block) bool {
	t, cost := b.Terminator(), 0
	from, to := [2]*ir.Block{b, b}, [2]*ir.Block(t.Blocks)
	for side, arm := range t.Blocks {
		if c := speculationCost(arm); c <= speculated && arm.Terminator().Op == ir.OpJump {
			from[side], to[side], cost = arm, arm.Succs()[0], cost+c
		}
	}
	join := to[0]
	if join != to[1] || cost > speculated {
		return false
	}
	for _, arm := range from {
		if arm != b {
			speculate(b, arm)
		}
	}
	build := endWith(b)
	for _, phi := range join.Phis() {
		setIncoming(phi, b, build.Op(ir.OpSelect, t.Args[0], phi.Incoming(from[0]), phi.Incoming(from[1])))
	}
	build.Jump(join)
	return true
}

// joinConditions merges into b the branch of its target on one side, if that can also go where b's other side does.
func joinConditions(b *ir.Block, side int) bool {
	t := b.Terminator()
	second, shared := t.Blocks[side], t.Blocks[1-side]
	u := second.Terminator()
	sharedSide := slices.Index(u.Blocks, shared)
	if u.Op != ir.OpIf || sharedSide < 0 || speculationCost(second) > speculated {
		return false
	}
	other := u.Blocks[1-sharedSide]
	if isBackEdge(second, other) || isBackEdge(second, shared) {
		return false // a loop's own test stays apart, so that its count can be read from it
	}
	speculate(b, second)
	build := endWith(b)
	taken := func(cond *ir.Value, side int) *ir.Value {
		if side == 1 {
			return build.Op(ir.OpNot, cond)
		}
		return cond
	}
	first := taken(t.Args[0], side)
	for _, phi := range shared.Phis() {
		setIncoming(phi, b, build.Op(ir.OpSelect, first, phi.Incoming(second), phi.Incoming(b)))
	}
	for _, phi := range other.Phis() {
		setIncoming(phi, b, phi.Incoming(second))
	}
	build.If(build.Op(ir.OpAnd, first, taken(u.Args[0], 1-sharedSide)), other, shared)
	return true
}

// isBackEdge reports whether an edge goes against the order of a tidy function's blocks.
func isBackEdge(from, to *ir.Block) bool {
	return slices.Index(to.Func.Blocks, to) <= slices.Index(to.Func.Blocks, from)
}
