package opt

import (
	"math"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// An affine value is first + slope*t, modulo 2^64, where t counts a loop's progress from 0.
type affine struct{ first, slope *ir.Value }

// An evolution finds the I64s and pointers of a loop that are affine.
// It computes their parts before the loop; "dce" removes those that are not used.
type evolution struct {
	*loop
	b     *ir.Builder
	known map[*ir.Value]*affine
	span  *ir.Value // the largest t, where the caller knows one
}

func newEvolution(l *loop) *evolution {
	return &evolution{loop: l, b: at(l.preheader, l.preheader.Terminator().Pos), known: map[*ir.Value]*affine{}}
}

// byIteration makes t the number of the iteration.
func (e *evolution) byIteration() {
	for _, phi := range e.header.Phis() {
		if step := e.stepOf(phi); step != nil && step.Type == ir.I64 {
			e.known[phi] = &affine{phi.Incoming(e.preheader), step}
		}
	}
}

// op builds an instruction, unless constants give its value. Slopes must be seen to be constant.
func (e *evolution) op(op ir.Op, x, y *ir.Value) *ir.Value {
	if c := evaluate(e.b.Func, op, x.Type, []*ir.Value{x, y}); c != nil {
		return c
	}
	switch isSum := op == ir.OpAdd || op == ir.OpSub; {
	case isSum && y.Is(0), op == ir.OpMul && (x.Is(0) || y.Is(1)):
		return x
	case op == ir.OpAdd && x.Is(0), op == ir.OpMul && (y.Is(0) || x.Is(1)):
		return y
	}
	return e.b.Op(op, x, y)
}

// of returns v's affine form, or nil. A value of any type has one if it is the same in every iteration.
func (e *evolution) of(v *ir.Value) *affine {
	if !e.defines(v) {
		return &affine{v, e.b.Const(ir.I64, 0)}
	}
	a, ok := e.known[v]
	if !ok && v.Op.IsPure() && v.Type != ir.Void {
		a = e.derive(v)
		e.known[v] = a
	}
	return a
}

func (e *evolution) derive(v *ir.Value) *affine {
	args, fixed := make([]*affine, len(v.Args)), true
	for i, a := range v.Args {
		if args[i] = e.of(a); args[i] == nil {
			return nil
		}
		fixed = fixed && args[i].slope.Is(0)
	}
	if fixed {
		c := newCloner(e.b.Func)
		for i, a := range v.Args {
			c.values[a] = args[i].first
		}
		return &affine{c.instruction(e.b, v), e.b.Const(ir.I64, 0)}
	}
	if len(args) != 2 {
		return nil
	}
	x, y := args[0], args[1]
	switch v.Op {
	case ir.OpAdd, ir.OpSub:
		return &affine{e.op(v.Op, x.first, y.first), e.op(v.Op, x.slope, y.slope)}
	case ir.OpAddPtr:
		return &affine{e.b.Op(v.Op, x.first, y.first), e.op(ir.OpAdd, x.slope, y.slope)}
	case ir.OpMul, ir.OpShl:
		if v.Op == ir.OpMul && x.slope.Is(0) {
			x, y = y, x
		}
		if y.slope.Is(0) {
			return &affine{e.op(v.Op, x.first, y.first), e.op(v.Op, x.slope, y.first)}
		}
	}
	return nil
}

// throughout returns a condition, computed before the loop, under which cond
// holds for every t up to the span. It returns nil if it has none.
//
// Both sides of a comparison are affine modulo 2^64. Bounds on the slope and
// the span keep a side from moving by 2^62 or more. So if it starts and ends in
// the same half of the numbers, it has not wrapped and is a straight line. And
// two straight lines that are in order at both ends are in order in between.
func (e *evolution) throughout(cond *ir.Value) *ir.Value {
	if a := e.of(cond); a != nil {
		return a.first
	}
	if cond.Op == ir.OpAnd {
		x, y := e.throughout(cond.Args[0]), e.throughout(cond.Args[1])
		if x == nil || y == nil {
			return nil
		}
		return all(e.b, x, y)
	}
	o, ok := orderOf(cond, true)
	if !ok || e.of(o.low) == nil || e.of(o.high) == nil {
		return nil
	}
	b, low, high := e.b, e.of(o.low), e.of(o.high)
	conds := []*ir.Value{e.movesLittle(low), e.movesLittle(high)}
	for _, t := range []*ir.Value{b.Const(ir.I64, 0), e.span} {
		x, y := e.at(low, t), e.at(high, t)
		if startsLowest := x.IsConst() && x.Aux >= 0 && low.slope.IsConst() && low.slope.Aux > 0 && high.slope.Is(0); t == e.span || !startsLowest || x.Aux > maxGap {
			conds = append(conds, b.Op(o.op(), x, y))
		}
		if o.unsigned {
			conds = append(conds, b.Op(ir.OpLeS, b.Const(ir.I64, 0), y)) // and so is x, which is no larger
		}
	}
	for _, side := range []*affine{low, high} {
		if !o.unsigned && !side.slope.Is(0) {
			conds = append(conds, e.within(side.first, 1<<61))
		}
	}
	return all(b, conds...)
}

func (e *evolution) at(a *affine, t *ir.Value) *ir.Value {
	return e.op(ir.OpAdd, a.first, e.op(ir.OpMul, a.slope, t))
}

// within returns whether -n <= x < n.
func (e *evolution) within(x *ir.Value, n int64) *ir.Value {
	return withConst(e.b, ir.OpLtU, withConst(e.b, ir.OpAdd, x, n), 2*n)
}

// movesLittle returns a condition under which slope*span is less than 2^62 from zero.
func (e *evolution) movesLittle(a *affine) *ir.Value {
	switch s := a.slope; {
	case s.Is(0):
		return e.b.Bool(true)
	case s.IsConst() && s.Aux != math.MinInt64:
		return withConst(e.b, ir.OpLtU, e.span, 1<<62/max(s.Aux, -s.Aux))
	}
	return all(e.b, e.within(a.slope, 1<<30), withConst(e.b, ir.OpLtU, e.span, 1<<32))
}

// guardChecks returns those checks in blocks that one condition before the loop can stand for, and that condition.
func (e *evolution) guardChecks(blocks []*ir.Block) (checks []*ir.Value, guard *ir.Value) {
	var conds []*ir.Value
	for _, b := range blocks {
		for _, v := range b.Values {
			if v.Op != ir.OpCheck || alwaysFails(v) {
				continue
			}
			if cond := e.throughout(v.Args[0]); cond != nil {
				checks, conds = append(checks, v), append(conds, cond)
			}
		}
	}
	return checks, all(e.b, conds...)
}
