package opt

// The pass "unroll4" puts before a small counted loop another that does four
// iterations at a time, so that their loads are in flight together. It runs while
// the counter is short of the limit less three steps, where that does not wrap;
// the three tests that it leaves out would then all pass. The original loop does what remains.

import "github.com/purecuda/purecuda/internal/compiler/ir"

func unrollCountedLoops(f *ir.Func) bool {
	return eachLoop(f, maxVersioned, func(l *loop) bool {
		mustStay := func(v *ir.Value) bool { return isConvergent(v) || v.Op == ir.OpCall || v.Op == ir.OpPrint }
		if !l.isTunable() || len(l.blocks) > 1 || size(l.blocks) > unrollBody || contains(l.blocks, mustStay) || l.isKeptRolled() {
			return false
		}
		c := asCounted(l)
		if c != nil {
			unrollBy(c, unrollFactor)
		}
		return c != nil
	})
}

func unrollBy(c *counted, factor int64) {
	c.close()
	f, test := c.header.Func, c.header.Terminator()
	unrolled, after := f.NewBlock(), f.NewBlock()
	unrolled.Rolled, unrolled.Unrolled, c.header.Cold = true, true, true

	b := endWith(c.preheader)
	limit := b.Op(ir.OpSub, c.limit, withConst(b, ir.OpMul, c.step, factor-1))
	stride := withConst(b, ir.OpMul, c.step, factor)
	b.If(all(b, c.stepIsSmall(b), c.precedes(b, limit, c.limit, true), c.continues(b, c.counter.Incoming(c.preheader), limit)), unrolled, c.header)

	b = at(unrolled, test.Pos)
	var phis []*ir.Value
	var next *ir.Value
	for _, old := range c.header.Phis() {
		phi := b.Phi(old.Type)
		phi.AddIncoming(c.preheader, old.Incoming(c.preheader))
		if phis = append(phis, phi); old == c.counter {
			next = b.Op(ir.OpAdd, phi, stride)
		}
	}
	values := phis
	var last *cloner
	for i := range factor {
		last = newCloner(f)
		for j, old := range c.header.Phis() {
			last.values[old] = values[j]
		}
		for _, v := range body(c.header) {
			if i == factor-1 && v == c.counter.Incoming(c.latch) {
				last.values[v] = next // in one step, so that the three before it can go
			} else {
				last.instruction(b, v)
			}
		}
		values = c.incoming(c.latch, last)
	}
	for i, phi := range phis {
		phi.AddIncoming(unrolled, values[i])
	}
	b.If(c.continues(b, next, limit), unrolled, after)

	last.instruction(at(after, test.Pos), test)
	c.enterFrom(after, values)
	for _, phi := range test.Blocks[c.exitSide(c.header)].Phis() {
		phi.AddIncoming(after, last.value(phi.Incoming(c.header)))
	}
}
