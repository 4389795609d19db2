package opt

// The pass "version" checks an affine index once, before its loop. If every
// value that it can take is in bounds, a copy of the loop runs without the
// check. Otherwise the loop runs as it was, and panics where Go would, or
// perhaps leaves early and never does. evolution.throughout has the argument.
//
// A loop with a barrier or a warp operation is not copied, since threads that
// took different copies would wait at different instructions. Its checks instead
// also hold if the one before the loop did, and "merge" tests that first.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func isCheck(v *ir.Value) bool { return v.Op == ir.OpCheck }

// isTunable reports whether l is an inner loop that is worth making faster.
func (l *loop) isTunable() bool { return l.innermost && !l.header.Cold && !l.header.Rolled }

// everyIteration returns the blocks that an iteration which goes round always runs.
func (l *loop) everyIteration() []*ir.Block {
	if len(l.blocks) == 1 {
		return l.blocks
	}
	dom := l.header.Func.Dominators()
	return slices.DeleteFunc(slices.Clone(l.blocks), func(b *ir.Block) bool { return !dom.Dominates(b, l.latch) })
}

func versionLoops(f *ir.Func) bool {
	return eachLoop(f, maxVersioned, func(l *loop) bool {
		if !l.isTunable() || !contains(l.blocks, isCheck) {
			return false
		}
		c := asCounted(l)
		if c == nil {
			return false
		}
		e := newEvolution(l)
		bounded := c.bound(e)
		// A check under a branch is often out of bounds just where the branch avoids it.
		checks, guard := e.guardChecks(l.everyIteration())
		if len(checks) == 0 {
			return false
		}
		if guard = all(e.b, bounded, guard); contains(l.blocks, isConvergent) || size(l.blocks) > versionBody {
			excuse(checks, guard)
		} else {
			copyWithout(l, checks, guard)
		}
		return true
	})
}

// likely is the Aux of an OpOr whose second operand is nearly always true.
const likely = 1

// excuse makes checks hold whenever guard does.
func excuse(checks []*ir.Value, guard *ir.Value) {
	for _, v := range checks {
		either := v.Block.Func.NewValue(ir.OpOr, ir.Bool, v.Args[0], guard)
		either.Aux, either.Block, either.Pos, v.Args[0] = likely, v.Block, v.Pos, either
		v.Block.Values = slices.Insert(v.Block.Values, slices.Index(v.Block.Values, v), either)
	}
}

// likelyPart returns the guard that excuses a check, or nil.
func likelyPart(check *ir.Value) *ir.Value {
	if cond := check.Args[0]; cond.Op == ir.OpOr && cond.Aux == likely {
		return cond.Args[1]
	}
	return nil
}

// copyWithout makes a copy of l that lacks some checks, and runs in its place if guard holds.
func copyWithout(l *loop, checks []*ir.Value, guard *ir.Value) {
	l.close()
	fast := l.copyBody(nil)
	for _, v := range checks {
		fast.values[v].Remove()
	}
	endWith(l.preheader).If(guard, fast.block(l.header), l.header)
	l.header.Cold, l.header.Parallel = true, false
}

// bound tells e how far the loop goes. It returns the condition under which that
// is right: the counter starts short of the limit, and cannot wrap past it.
func (c *counted) bound(e *evolution) *ir.Value {
	b, start := e.b, c.counter.Incoming(c.preheader)
	conds := []*ir.Value{c.continues(b, start, c.limit), c.stepIsSmall(b)}
	if !c.test.strict || !c.step.Is(1) && !c.step.Is(-1) {
		conds = append(conds, c.precedes(b, c.limit, b.Op(ir.OpAdd, c.limit, c.step), true))
	}
	from, to := withConst(b, ir.OpAdd, start, c.bias), c.limit
	if c.down {
		from, to = to, from
	}
	e.span = b.Resize(withConst(b, ir.OpSub, b.Op(ir.OpSub, to, from), boolBit(c.test.strict)), ir.I64, false)

	// With a constant step, t counts iterations. Otherwise it is how far the counter has come, which needs no division.
	slope := b.Const(ir.I64, 1)
	if c.step.IsConst() {
		slope, e.span = b.Const(ir.I64, c.step.Aux), withConst(b, ir.OpDivU, e.span, max(c.step.Aux, -c.step.Aux))
		e.byIteration()
	}
	if start.Type == ir.I64 {
		e.known[c.counter] = &affine{start, slope}
	} else if c.bias == 0 {
		// A narrower counter that is never negative is affine once it is extended, either way.
		zero := b.Const(start.Type, 0)
		conds = append(conds, b.Op(ir.OpLeS, zero, start), b.Op(ir.OpLeS, zero, c.limit))
		for _, block := range c.blocks {
			for _, v := range block.Values {
				if (v.Op == ir.OpZeroExt || v.Op == ir.OpSignExt) && v.Args[0] == c.counter {
					e.known[v] = &affine{b.Resize(start, ir.I64, false), slope}
				}
			}
		}
	}
	return all(b, conds...)
}
