package opt

// This is the range analysis that "prove", "merge", "narrow" and "divide" ask.
// It walks the dominator tree. At each instruction it knows an interval for
// every integer, and how some are ordered, from the branches and checks that
// dominate it. What comes round a loop is first guessed, and the guess widened
// until a whole walk confirms it, which proves it by induction.

import (
	"maps"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// maxExtent bounds the bytes of a kernel's argument: no GPU has more address bits.
const maxExtent = 1 << 56

type ranges struct {
	f   *ir.Func
	dom *ir.DomTree

	// What holds at the instruction being visited.
	of    []interval // by ID
	above map[*ir.Value][]bound
	undo  []func()

	visited     []bool                 // by block ID
	early, late map[*ir.Value]interval // what a phi gets from blocks visited before its own, and after
	guess       map[*ir.Value]interval // of late
	inductive   map[*ir.Value]order    // holds of a phi on every edge into its block
}

// walkRanges calls visit for each instruction, before what that instruction shows is taken into account.
func walkRanges(f *ir.Func, visit func(r *ranges, v *ir.Value)) {
	const widenings, narrowings = 8, 2
	r := &ranges{f: f, dom: f.Dominators(), of: make([]interval, f.NumValues()), guess: map[*ir.Value]interval{}}
	for round, confirmed := 0, false; !confirmed; round++ {
		r.walk(nil)
		confirmed = true
		for phi, got := range r.late {
			if assumed := r.phiRange(phi); round >= widenings {
				r.guess[phi] = anyOf(phi.Type)
				confirmed = round > widenings
			} else if assumed.join(got) != assumed {
				r.guess[phi], confirmed = assumed.widened(got, phi.Type), false
			}
		}
	}
	// What follows from a true guess is true too, and often tighter.
	for i := 0; i < narrowings && len(r.late) > 0 && !maps.Equal(r.guess, r.late); i++ {
		if r.guess = r.late; i+1 < narrowings {
			r.walk(nil)
		}
	}
	r.walk(visit)
}

func (r *ranges) walk(visit func(*ranges, *ir.Value)) {
	r.above, r.inductive, r.visited = map[*ir.Value][]bound{}, map[*ir.Value]order{}, make([]bool, r.f.NumBlocks())
	r.early, r.late = map[*ir.Value]interval{}, map[*ir.Value]interval{}
	r.block(r.f.Entry(), visit)
}

func (r *ranges) block(b *ir.Block, visit func(*ranges, *ir.Value)) {
	defer r.rollBack(len(r.undo))
	r.visited[b.ID] = true
	if len(b.Preds) == 1 {
		r.assumeEdge(b.Preds[0], b)
	}
	for _, v := range b.Values {
		if isTracked(v) {
			r.of[v.ID] = r.compute(v, 0)
		}
		if o, ok := r.inductive[v]; ok {
			r.assumeOrder(o)
		}
		if visit != nil {
			visit(r, v)
		}
		switch v.Op {
		case ir.OpCheck, ir.OpAssume:
			r.assume(v.Args[0], true)
		case ir.OpExtent:
			r.refine(v.Args[1], signed(ir.I64, 0, maxExtent/v.Aux, true))
		}
	}
	for _, s := range b.Succs() {
		r.edge(b, s)
	}
	for _, child := range r.dom.Children(b) {
		r.block(child, visit)
	}
}

func isTracked(v *ir.Value) bool { return v.Type.IsInt() || v.Type == ir.Bool }

func (r *ranges) rollBack(n int) {
	for ; len(r.undo) > n; r.undo = r.undo[:len(r.undo)-1] {
		r.undo[len(r.undo)-1]()
	}
}

func (r *ranges) assumeEdge(from, to *ir.Block) {
	if t := from.Terminator(); t.Op == ir.OpIf {
		r.assume(t.Args[0], t.Blocks[0] == to)
	}
}

// edge records what the phis of to get from a block.
func (r *ranges) edge(from, to *ir.Block) {
	if len(to.Phis()) == 0 {
		return
	}
	defer r.rollBack(len(r.undo))
	r.assumeEdge(from, to)
	got := r.early
	if r.visited[to.ID] {
		got = r.late
	}
	for _, phi := range to.Phis() {
		if !isTracked(phi) {
			continue
		}
		x := r.current(phi.Incoming(from))
		if old, ok := got[phi]; ok {
			x = x.join(old)
		}
		got[phi] = x
		if !r.visited[to.ID] && len(to.Preds) == 2 {
			r.induce(phi, from)
		}
	}
}

// induce finds a loop's test that holds of phi's next value whenever the loop
// goes round. If it holds of the first value too, it always holds of phi.
func (r *ranges) induce(phi *ir.Value, entry *ir.Block) {
	latch := phi.Block.Preds[0]
	if latch == entry {
		latch = phi.Block.Preds[1]
	}
	t := latch.Terminator()
	if t.Op != ir.OpIf {
		return
	}
	r.induceFrom(t.Args[0], t.Blocks[0] == phi.Block, phi, entry, latch, 3)
}

func (r *ranges) induceFrom(cond *ir.Value, truth bool, phi *ir.Value, entry, latch *ir.Block, depth int) {
	if depth > 0 && (cond.Op == ir.OpAnd && truth || cond.Op == ir.OpOr && !truth) {
		for _, part := range cond.Args {
			r.induceFrom(part, truth, phi, entry, latch, depth-1)
		}
	}
	o, ok := orderOf(cond, truth)
	counter, limit := &o.low, &o.high
	if ok && o.high == phi.Incoming(latch) {
		counter, limit = limit, counter
	}
	if !ok || *counter != phi.Incoming(latch) {
		return
	}
	if at := (*limit).Block; at != nil && (at == phi.Block || !r.dom.Dominates(at, phi.Block)) {
		return
	}
	if *counter = phi.Incoming(entry); r.holds(o) {
		*counter = phi
		r.inductive[phi] = o
	}
}

func (r *ranges) phiRange(phi *ir.Value) interval {
	x, ok := r.early[phi]
	if !ok {
		return anyOf(phi.Type)
	}
	if guess, ok := r.guess[phi]; ok {
		x = x.join(guess)
	}
	return x
}

// current returns v's interval here. It computes it anew, since more may be known of the operands than where v is defined.
func (r *ranges) current(v *ir.Value) interval { return r.refreshed(v, 2) }

func (r *ranges) refreshed(v *ir.Value, depth int) interval {
	switch {
	case !isTracked(v):
		return anyOf(v.Type)
	case v.IsConst():
		return exactly(v.Type, v.Aux)
	case depth == 0 || !v.Op.IsPure():
		return r.of[v.ID]
	}
	return r.of[v.ID].meet(r.compute(v, depth-1), v.Type)
}

// compute bounds v from its operands.
func (r *ranges) compute(v *ir.Value, depth int) interval {
	arg := func(i int) interval { return r.refreshed(v.Args[i], depth) }
	switch {
	case v.Op == ir.OpPhi:
		return r.phiRange(v)
	case v.Op == ir.OpSelect:
		return arg(1).join(arg(2))
	case len(v.Args) == 0:
		return rangeOfLeaf(v)
	case !v.Op.IsPure() || v.Op.IsCompare() || !isTracked(v.Args[0]):
	case len(v.Args) == 1:
		return rangeOfUnary(v, arg(0))
	case len(v.Args) == 2:
		x, y := arg(0), arg(1)
		if v.Op == ir.OpSub && y.min >= 0 && x.max >= y.min && r.isKnown(order{v.Args[1], v.Args[0], false, false}) {
			return signed(v.Type, max(max(x.min, 0)-y.max, 0), x.max-y.min, true) // a slice's length, hi - lo
		}
		return rangeOfBinary(v.Op, v.Type, x, y)
	}
	return anyOf(v.Type)
}

// refine records that v is within x.
func (r *ranges) refine(v *ir.Value, x interval) {
	if v.IsConst() || !isTracked(v) {
		return
	}
	old := r.of[v.ID]
	if x = old.meet(x, v.Type); x == old {
		return
	}
	r.of[v.ID] = x
	r.undo = append(r.undo, func() { r.of[v.ID] = old })
	switch a, c, isSum := constOperand(v, ir.OpAdd); {
	case isSum:
		r.refine(a, rangeOfBinary(ir.OpAdd, v.Type, x, exactly(v.Type, v.Type.Wrap(-c))))
	case v.Op == ir.OpZeroExt:
		r.refine(v.Args[0], unsigned(v.Args[0].Type, x.umin, x.umax, true))
	case v.Op == ir.OpSignExt:
		r.refine(v.Args[0], signed(v.Args[0].Type, x.min, x.max, true))
	}
}

// assume records that cond is true, or that it is false.
func (r *ranges) assume(cond *ir.Value, truth bool) {
	if cond.IsConst() || r.of[cond.ID] == exactly(ir.Bool, boolBit(truth)) {
		return
	}
	r.refine(cond, exactly(ir.Bool, boolBit(truth)))
	if o, ok := orderOf(cond, truth); ok {
		r.assumeOrder(o)
		return
	}
	switch op := cond.Op; {
	case op == ir.OpNot:
		r.assume(cond.Args[0], !truth)
	case op == ir.OpAnd && truth, op == ir.OpOr && !truth:
		r.assume(cond.Args[0], truth)
		r.assume(cond.Args[1], truth)
	case op != ir.OpEq && op != ir.OpNe || !cond.Args[0].Type.IsInt():
	case op == ir.OpEq == truth:
		r.assumeOrder(order{cond.Args[0], cond.Args[1], false, false})
		r.assumeOrder(order{cond.Args[1], cond.Args[0], false, false})
	default: // they differ, so an order between them is strict
		for _, o := range []order{
			{cond.Args[0], cond.Args[1], false, false}, {cond.Args[1], cond.Args[0], false, false}, {cond.Args[1], cond.Args[0], false, true},
		} {
			if r.holds(o) {
				o.strict = true
				r.assumeOrder(o)
			}
		}
	}
}

// decide returns cond's value here, if that is known.
func (r *ranges) decide(cond *ir.Value) (truth, known bool) {
	if x := r.current(cond); x.min == x.max {
		return x.min == 1, true
	}
	for _, truth := range [2]bool{true, false} {
		if o, ok := orderOf(cond, truth); ok && r.holds(o) {
			return truth, true
		}
	}
	if (cond.Op == ir.OpEq || cond.Op == ir.OpNe) && cond.Args[0].Type.IsInt() {
		x, y := r.current(cond.Args[0]), r.current(cond.Args[1])
		return cond.Op == ir.OpNe, x.max < y.min || y.max < x.min || x.umax < y.umin || y.umax < x.umin
	}
	return false, false
}
