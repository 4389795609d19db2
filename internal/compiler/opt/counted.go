package opt

import "github.com/purecuda/purecuda/internal/compiler/ir"

// A counted loop adds a fixed step to a phi, and goes round again while the sum has not passed a fixed limit.
type counted struct {
	*loop
	counter     *ir.Value
	step, limit *ir.Value
	bias        int64 // the test is of the counter plus this
	test        order // only its kind
	down        bool  // the step is a negative constant; otherwise the loop is meant to count up
}

// stepOf returns what each iteration adds to a phi of the header, or nil if that is not fixed.
func (l *loop) stepOf(phi *ir.Value) *ir.Value {
	if next := phi.Incoming(l.latch); next.Op == ir.OpAdd || next.Op == ir.OpAddPtr {
		for i, a := range next.Args {
			if a == phi && !l.defines(next.Args[1-i]) {
				return next.Args[1-i]
			}
		}
	}
	return nil
}

// asCounted returns nil if l is not a counted loop.
func asCounted(l *loop) *counted {
	side := l.exitSide(l.latch)
	if side < 0 {
		return nil
	}
	o, ok := orderOf(l.latch.Terminator().Args[0], side == 1)
	if !ok {
		return nil
	}
	c, tested := &counted{loop: l, test: o, limit: o.high, down: l.defines(o.high)}, o.low
	if c.down {
		c.limit, tested = o.low, o.high
	}
	if l.defines(c.limit) || tested.Type < ir.I32 {
		return nil
	}
	for _, phi := range l.header.Phis() {
		c.counter, c.step = phi, l.stepOf(phi)
		switch base, offset, _ := constOperand(tested, ir.OpAdd); {
		case c.step == nil:
		case !c.step.IsConst():
			if tested == phi.Incoming(l.latch) && !c.down {
				return c
			}
		case base == phi && c.step.Aux != 0 && c.step.Aux < 0 == c.down && max(c.step.Aux, -c.step.Aux)>>28 == 0:
			c.bias = offset - c.step.Aux
			return c
		}
	}
	return nil
}

// continues returns the loop's test of a value of the counter, against any limit.
func (c *counted) continues(b *ir.Builder, counter, limit *ir.Value) *ir.Value {
	return c.precedes(b, withConst(b, ir.OpAdd, counter, c.bias), limit, c.test.strict)
}

// precedes returns whether x comes before y in the direction of counting.
func (c *counted) precedes(b *ir.Builder, x, y *ir.Value, strict bool) *ir.Value {
	if c.down {
		x, y = y, x
	}
	return b.Op(order{strict: strict, unsigned: c.test.unsigned}.op(), x, y)
}

// stepIsSmall returns whether a step that is not a constant is positive, and so small that eight do not overflow.
func (c *counted) stepIsSmall(b *ir.Builder) *ir.Value {
	if c.step.IsConst() {
		return b.Bool(true)
	}
	return withConst(b, ir.OpLtU, withConst(b, ir.OpAdd, c.step, -1), 1<<(c.step.Type.Bits()-4))
}
