package opt

// The pass "select" replaces short branches by selects, and joins the branches
// of && and || into one. Only pure instructions run on paths where they did not
// before, and those cannot fault or be seen. A store that ends both arms moves to
// where they meet, with phis for its operands.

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
		if joinStores(b) || flattenArms(b) || joinConditions(b, 0) || joinConditions(b, 1) {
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

// joinStores moves to where two arms meet the store to one address that both end with.
func joinStores(b *ir.Block) bool {
	arms := b.Succs()
	var stores [2]*ir.Value
	for i, arm := range arms {
		n := len(arm.Values) - 2
		if n < 0 || len(arm.Preds) != 1 || arm.Values[n].Op != ir.OpStore || arm.Terminator().Op != ir.OpJump {
			return false
		}
		stores[i] = arm.Values[n]
	}
	join := arms[0].Succs()[0]
	if join != arms[1].Succs()[0] || len(join.Preds) != 2 || accessType(stores[0]) != accessType(stores[1]) ||
		!sameExpression(stores[0].Args[0], stores[1].Args[0], 6) {
		return false
	}
	store := b.Func.NewValue(ir.OpStore, ir.Void)
	for i, a := range stores[0].Args {
		phi := at(join, stores[0].Pos).Phi(a.Type)
		phi.AddIncoming(arms[0], a)
		phi.AddIncoming(arms[1], stores[1].Args[i])
		store.Args = append(store.Args, phi)
	}
	store.Block, store.Pos = join, stores[0].Pos
	join.Values = slices.Insert(join.Values, len(join.Phis()), store)
	for _, arm := range arms {
		arm.Values = slices.Delete(arm.Values, len(arm.Values)-2, len(arm.Values)-1)
	}
	return true
}

// sameExpression reports whether x and y are the same pure function of the same values.
func sameExpression(x, y *ir.Value, depth int) bool {
	return x == y || depth > 0 && x.Block != nil && x.Op.IsPure() && x.Op == y.Op && x.Type == y.Type && x.Aux == y.Aux && x.Off == y.Off &&
		slices.EqualFunc(x.Args, y.Args, func(a, b *ir.Value) bool { return sameExpression(a, b, depth-1) })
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
