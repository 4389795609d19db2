package opt

// The pass "merge" gives the checks of a block one branch. The driver moves no
// load past a branch, so one for each check would make the loads wait for each other.
//
// A check moves up to the one before it, with the pure instructions that it
// needs, past nothing but those, loads and stores. If all hold, the thread goes
// on; otherwise a block apart repeats them in order, so the first one reports.
// Of x+a, x+b, ... against one non-negative length, the branch tests only the
// least and the greatest: if both are in bounds, so is all between.
//
// In an unrolled loop a check may also take along a load that it needs. That load
// gets a guard of its own, that it lies within its argument, so it cannot fault
// however the checks that it passed turn out. If they hold, so does the guard.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// maxMerged bounds the checks of one branch, whose operands are all live there.
const maxMerged = 96

// maxOffset bounds the constants of a family, so that their differences do not wrap.
const maxOffset = 1 << 29

// A family is the checks of one value plus various constants against one length.
type family struct {
	block        *ir.Block
	base, length *ir.Value // base is nil for constant indices
}

func familyOf(check *ir.Value) (fam family, offset int64, ok bool) {
	cond := check.Args[0]
	if cond.Op != ir.OpLtU || cond.Args[0].Type < ir.I32 {
		return fam, 0, false
	}
	base, offset, _ := constOperand(cond.Args[0], ir.OpAdd)
	if base.IsConst() {
		base, offset = nil, base.Aux+offset
	}
	return family{check.Block, base, cond.Args[1]}, offset, -maxOffset < offset && offset < maxOffset
}

func mergeChecks(f *ir.Func) (changed bool) {
	// Asked at a family's first check, so that the answer does not rest on the family itself.
	nonNegative := map[family]bool{}
	walkRanges(f, func(r *ranges, v *ir.Value) {
		if !isCheck(v) {
			return
		}
		if fam, _, ok := familyOf(v); ok {
			if _, asked := nonNegative[fam]; !asked {
				nonNegative[fam] = r.current(fam.length).min >= 0
			}
		}
	})
	for _, b := range f.Blocks {
		if contains([]*ir.Block{b}, isCheck) && !isFailure(b) {
			m := &merger{original: b, b: at(b, nil), nonNegative: nonNegative, isLater: map[*ir.Value]bool{}}
			m.run()
			changed = true
		}
	}
	return changed
}

// isFailure reports whether a thread that reaches b panics, or very likely does.
func isFailure(b *ir.Block) bool { return b.Recheck || b.Terminator().Op == ir.OpUnreachable }

// A merger writes one block anew, as one or several.
type merger struct {
	original    *ir.Block
	b           *ir.Builder
	nonNegative map[family]bool
	checks      []*ir.Value // waiting for their branch
	later       []*ir.Value // to follow it, if isLater still says so
	isLater     map[*ir.Value]bool
}

func (m *merger) run() {
	values := m.original.Values
	m.original.Values = nil
	for _, v := range values {
		switch {
		case isCheck(v):
			if len(m.checks) == maxMerged || !m.takeOperands(v) {
				m.flush()
			}
			m.checks = append(m.checks, v)
		case len(m.checks) > 0 && (!hasEffect(v) || v.Op == ir.OpStore || v.Op == ir.OpStoreVector):
			m.later, m.isLater[v] = append(m.later, v), true
		default:
			m.flush()
			m.b.Append(v)
		}
	}
	for _, s := range m.b.Block.Succs() {
		renamePred(s, m.original, m.b.Block)
	}
}

// takeOperands moves all that check needs before the branch, if it can.
func (m *merger) takeOperands(check *ir.Value) bool {
	var needed []*ir.Value
	seen := map[*ir.Value]bool{}
	var need func(v *ir.Value) bool
	need = func(v *ir.Value) bool {
		if !m.isLater[v] || seen[v] {
			return true
		}
		seen[v] = true
		if !v.Op.IsPure() && !m.canGuard(v) || slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !need(a) }) {
			return false
		}
		needed = append(needed, v)
		return true
	}
	if slices.ContainsFunc(check.Args, func(a *ir.Value) bool { return !need(a) }) {
		return false
	}
	for _, v := range needed {
		if m.b.Pos = v.Pos; v.Op == ir.OpLoad {
			v.Args = append(v.Args, withinArgument(m.b, v.Args[0]))
		}
		m.b.Append(v)
		m.isLater[v] = false
	}
	return true
}

func (m *merger) canGuard(v *ir.Value) bool {
	if v.Op != ir.OpLoad || len(v.Args) > 1 || !m.original.Unrolled {
		return false
	}
	l := locationOf(v)
	extent := extentOf(l.object)
	return extent != nil && extent.Aux%l.size == 0 && !slices.ContainsFunc(m.later, func(w *ir.Value) bool { return mayChange(w, l) })
}

// withinArgument returns whether p points into the argument that it is derived from.
func withinArgument(b *ir.Builder, p *ir.Value) *ir.Value {
	start := object(p)
	extent := extentOf(start)
	offset := b.Op(ir.OpSub, asInteger(b, p), asInteger(b, start))
	if p.Op == ir.OpAddPtr && p.Args[0] == start {
		offset = p.Args[1]
	}
	return b.Op(ir.OpLtU, offset, withConst(b, ir.OpMul, extent.Args[1], extent.Aux))
}

func (m *merger) flush() {
	switch b := m.b; {
	case len(m.checks) == 1 && likelyPart(m.checks[0]) == nil:
		b.Append(m.checks[0])
	case len(m.checks) > 0:
		b.Pos = m.checks[0].Pos
		passed, failed := b.Func.NewBlock(), b.Func.NewBlock()
		conds, exact := m.sufficient()
		b.If(all(b, conds...), passed, failed)
		b.Block, failed.Recheck = failed, true
		for _, v := range m.checks {
			v.Args[0] = restate(b, v.Args[0])
			b.Append(v)
		}
		if exact {
			b.Op(ir.OpUnreachable)
		} else {
			b.Jump(passed)
		}
		b.Block = passed
	}
	for _, v := range m.later {
		if m.isLater[v] {
			m.b.Append(v)
			m.isLater[v] = false
		}
	}
	m.checks, m.later = nil, nil
}

// restate returns cond in other words. If the joint test and the block that repeats it shared their
// comparisons, the driver would keep each result in a register, where it can otherwise chain them.
func restate(b *ir.Builder, cond *ir.Value) *ir.Value {
	switch cond.Op {
	case ir.OpLtU:
		return b.Op(ir.OpNe, b.Op(ir.OpMinU, cond.Args...), cond.Args[1])
	case ir.OpLeU:
		return b.Op(ir.OpEq, b.Op(ir.OpMinU, cond.Args...), cond.Args[0])
	case ir.OpOr:
		either := b.Op(ir.OpOr, restate(b, cond.Args[0]), cond.Args[1])
		either.Aux = cond.Aux
		return either
	}
	return cond
}

// sufficient returns conditions that imply all the waiting checks, and whether those imply them in turn.
func (m *merger) sufficient() (conds []*ir.Value, exact bool) {
	var rest []*ir.Value
	for _, v := range m.checks {
		if guard := likelyPart(v); guard == nil {
			rest = append(rest, v)
		} else if !slices.Contains(conds, guard) {
			conds = append(conds, guard)
		}
	}
	for _, g := range findGrids(rest) {
		conds = append(conds, g.test(m.b))
		rest = slices.DeleteFunc(rest, func(v *ir.Value) bool { return slices.Contains(g.checks, v) })
	}
	exact = len(conds) == 0
	least, greatest := map[family]int64{}, map[family]int64{}
	for _, v := range rest {
		if fam, offset, ok := familyOf(v); ok {
			if _, seen := least[fam]; !seen {
				least[fam], greatest[fam] = offset, offset
			}
			least[fam], greatest[fam] = min(least[fam], offset), max(greatest[fam], offset)
		}
	}
	for _, v := range rest {
		fam, offset, ok := familyOf(v)
		isLeast := offset == least[fam] && (fam.base != nil || offset < 0)
		if !ok || !m.nonNegative[fam] || isLeast || offset == greatest[fam] {
			conds = append(conds, v.Args[0])
		}
	}
	return conds, exact
}
