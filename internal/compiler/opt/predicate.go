package opt

// The pass "predicate" removes the branches of short `if`s that follow each
// other and have checks in them, as an unrolled loop over the edge of a tile
// has. Their loads and stores get the condition as a guard, and their checks hold
// if it is false, so the same effects happen. The driver would do this itself if
// there were no checks; "merge" then gives those one branch, and the loads overlap.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// predicableArm returns the arm of b's branch that rejoins the other at once, if it has only what can be guarded.
func predicableArm(b *ir.Block) *ir.Block {
	if b.Terminator().Op != ir.OpIf {
		return nil
	}
	unguardable := func(v *ir.Value) bool {
		return (!v.Op.IsPure() || isSlow(v)) && v.Op != ir.OpLoad && v.Op != ir.OpStore && (!isCheck(v) || alwaysFails(v))
	}
	for side, arm := range b.Succs() {
		join := b.Succs()[1-side]
		if len(arm.Preds) == 1 && slices.Equal(arm.Succs(), []*ir.Block{join}) && len(join.Preds) == 2 && len(arm.Phis()) == 0 &&
			size([]*ir.Block{arm}) <= predicated && slices.ContainsFunc(arm.Values, isCheck) && !slices.ContainsFunc(body(arm), unguardable) {
			return arm
		}
	}
	return nil
}

func predicateArms(f *ir.Func) bool {
	arms := map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		if arm := predicableArm(b); arm != nil {
			join := arm.Succs()[0]
			if next := predicableArm(join); next != nil && !slices.ContainsFunc(join.Values, isConvergent) {
				arms[b], arms[join] = arm, next
			}
		}
	}
	for _, b := range f.Blocks {
		if arm := arms[b]; arm != nil {
			predicateArm(b, arm)
		}
	}
	if len(arms) == 0 {
		return false
	}
	f.Tidy()
	for _, b := range f.Blocks {
		if len(b.Values) > 0 {
			joinSuccessors(b)
		}
	}
	return true
}

func predicateArm(b, arm *ir.Block) {
	t, join, build := b.Terminator(), arm.Succs()[0], endWith(b)
	taken, skipped := t.Args[0], build.Op(ir.OpNot, t.Args[0])
	if t.Blocks[1] == arm {
		taken, skipped = skipped, taken
	}
	for _, v := range body(arm) {
		switch v.Op {
		case ir.OpCheck:
			v.Args[0] = build.Op(ir.OpOr, v.Args[0], skipped)
		case ir.OpLoad, ir.OpStore:
			v.Args = append(v.Args, taken)
		}
		build.Append(v)
	}
	for _, phi := range join.Phis() {
		setIncoming(phi, b, build.Op(ir.OpSelect, taken, phi.Incoming(arm), phi.Incoming(b)))
	}
	build.Jump(join)
}
