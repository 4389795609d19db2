package opt

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A loop is the blocks from which a jump back to a header that dominates them can be reached.
type loop struct {
	header    *ir.Block
	blocks    []*ir.Block // in reverse postorder
	has       map[*ir.Block]bool
	innermost bool

	// Set by normalize.
	preheader *ir.Block // the only way in; it goes nowhere else
	latch     *ir.Block // the only way back
}

// findLoops returns the loops of a tidy function, inner ones before those around them.
func findLoops(f *ir.Func) []*loop {
	var loops []*loop
	dom, order := f.Dominators(), make([]int, f.NumBlocks())
	for i, b := range f.Blocks {
		order[b.ID] = i
	}
	isHeader := make([]bool, f.NumBlocks())
	for _, h := range slices.Backward(f.Blocks) {
		var work []*ir.Block
		for _, p := range h.Preds {
			if dom.Dominates(h, p) {
				work = append(work, p)
			}
		}
		if work == nil {
			continue
		}
		l := &loop{header: h, blocks: []*ir.Block{h}, has: map[*ir.Block]bool{h: true}, innermost: true}
		for ; len(work) > 0; work = work[1:] {
			if b := work[0]; !l.has[b] {
				l.has[b], l.blocks, work = true, append(l.blocks, b), append(work, b.Preds...)
				l.innermost = l.innermost && !isHeader[b.ID]
			}
		}
		slices.SortFunc(l.blocks, func(a, b *ir.Block) int { return order[a.ID] - order[b.ID] })
		isHeader[h.ID], loops = true, append(loops, l)
	}
	return loops
}

// eachLoop calls transform on every loop that f has now, inner ones first, until it has changed limit of them, if that is not -1.
// The loop has a preheader and one latch. Blocks added for that alone are left for "cfg" to remove, and do not count as a change.
func eachLoop(f *ir.Func, limit int, transform func(*loop) bool) (changed bool) {
	loops := findLoops(f)
	if normalized := slices.DeleteFunc(slices.Clone(loops), func(l *loop) bool { return !l.normalize() }); len(normalized) > 0 {
		f.Tidy()
		loops = findLoops(f)
	}
	if affordable := max(loopWork/max(size(f.Blocks), 1), 1); limit < 0 || limit > affordable {
		limit = affordable // each change costs a pass over the function
	}
	current := loops
	for _, original := range loops {
		i := slices.IndexFunc(current, func(l *loop) bool { return l.header == original.header })
		if i < 0 {
			continue
		}
		l := current[i]
		added := l.normalize()
		if transformed := !added && transform(l); transformed || added {
			f.Tidy()
			current, changed = findLoops(f), true
			if limit--; limit == 0 {
				break
			}
		}
	}
	return changed
}

// isKeptRolled reports whether the program asks that l, and not just a loop inside it, is not unrolled.
func (l *loop) isKeptRolled() bool {
	return contains(l.blocks, func(v *ir.Value) bool {
		if v.Op != ir.OpKeepRolled {
			return false
		}
		loops := findLoops(l.header.Func)
		return loops[slices.IndexFunc(loops, func(around *loop) bool { return around.has[v.Block] })].header == l.header
	})
}

// normalize sets the preheader and the latch, and reports whether it had to add a block.
func (l *loop) normalize() (added bool) {
	var outside, inside []*ir.Block
	for _, p := range l.header.Preds {
		if l.has[p] {
			inside = append(inside, p)
		} else {
			outside = append(outside, p)
		}
	}
	l.preheader, l.latch = outside[0], inside[0]
	if len(outside) > 1 || len(l.preheader.Succs()) > 1 {
		l.preheader, added = funnel(outside, l.header), true
	}
	if len(inside) > 1 {
		l.latch, added = funnel(inside, l.header), true
	}
	return added
}

// funnel sends the edges from preds to b through one new block.
func funnel(preds []*ir.Block, b *ir.Block) *ir.Block {
	build := at(b.Func.NewBlock(), preds[0].Terminator().Pos)
	for _, phi := range b.Phis() {
		joined := phi.Incoming(preds[0])
		if slices.ContainsFunc(preds, func(p *ir.Block) bool { return phi.Incoming(p) != joined }) {
			joined = build.Phi(phi.Type)
			for _, p := range preds {
				joined.AddIncoming(p, phi.Incoming(p))
			}
		}
		phi.AddIncoming(build.Block, joined)
	}
	build.Jump(b)
	for _, p := range preds {
		retarget(p, b, build.Block)
	}
	return build.Block
}

// defines reports whether v is computed inside the loop.
func (l *loop) defines(v *ir.Value) bool { return v.Block != nil && l.has[v.Block] }

// exitSide returns which target of b's branch leaves the loop, or -1.
func (l *loop) exitSide(b *ir.Block) int {
	return slices.IndexFunc(b.Succs(), func(s *ir.Block) bool { return !l.has[s] })
}

// close gives each edge out of the loop a block of its own, and makes phis there
// the only uses of the loop's values outside it. A copy of the loop then only has to add to those phis.
func (l *loop) close() {
	f := l.header.Func
	var exits []*ir.Block
	for _, b := range l.blocks {
		if side := l.exitSide(b); side >= 0 {
			exits = append(exits, splitEdge(b, b.Succs()[side]))
		}
	}
	f.Tidy()
	dom := f.Dominators()
	var escaping []*ir.Value
	variables := map[*ir.Value]*variable{}
	for v := range f.Values() {
		for _, a := range v.Args {
			if !l.has[v.Block] && l.defines(a) && variables[a] == nil {
				variables[a], escaping = newVariable(a.Type), append(escaping, a)
			}
		}
	}
	for _, v := range escaping {
		for _, exit := range exits {
			if dom.Dominates(v.Block, exit) {
				phi := at(exit, v.Pos).Phi(v.Type)
				phi.AddIncoming(exit.Preds[0], v)
				variables[v].atEnd[exit] = phi
			}
		}
	}
	repairUses(f, variables, func(b *ir.Block) bool { return l.has[b] })
}

// copyBody copies the blocks of a closed loop, with entering in place of the header's phis.
// The copy leaves by the loop's own exits. Its latch goes back to its own header.
func (l *loop) copyBody(entering []*ir.Value) *cloner {
	c := newCloner(l.header.Func)
	for i, v := range entering {
		c.values[l.header.Values[i]] = v
	}
	c.region(l.blocks)
	for _, b := range l.blocks {
		if side := l.exitSide(b); side >= 0 {
			for _, phi := range b.Succs()[side].Phis() {
				phi.AddIncoming(c.block(b), c.value(phi.Incoming(b)))
			}
		}
	}
	return c
}

// incoming returns what the header's phis get from a block, as c has copied it.
func (l *loop) incoming(from *ir.Block, c *cloner) []*ir.Value {
	var values []*ir.Value
	for _, phi := range l.header.Phis() {
		values = append(values, c.value(phi.Incoming(from)))
	}
	return values
}

// enterFrom gives the header's phis their values for a new edge.
func (l *loop) enterFrom(from *ir.Block, values []*ir.Value) {
	for i, phi := range l.header.Phis() {
		setIncoming(phi, from, values[i])
	}
}
