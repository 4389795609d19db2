package opt

// This is the part of the range analysis that knows how two integers are
// ordered, such as an index and a length. Facts are about mathematical
// integers, so x+c counts as x plus c only where intervals show that it does not wrap.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// An order says that low <= high, or that low < high.
type order struct {
	low, high        *ir.Value
	strict, unsigned bool
}

// orderOf returns what it means for cond to be true, or to be false.
func orderOf(cond *ir.Value, truth bool) (order, bool) {
	if cond.Op < ir.OpLtS || cond.Op > ir.OpLeU {
		return order{}, false
	}
	o := order{cond.Args[0], cond.Args[1], cond.Op == ir.OpLtS || cond.Op == ir.OpLtU, cond.Op >= ir.OpLtU}
	if !truth {
		o.low, o.high, o.strict = o.high, o.low, !o.strict
	}
	return o, true
}

// op returns the comparison that tests o.
func (o order) op() ir.Op {
	return [2][2]ir.Op{{ir.OpLeS, ir.OpLtS}, {ir.OpLeU, ir.OpLtU}}[boolBit(o.unsigned)][boolBit(o.strict)]
}

// A bound says that some value plus gap is at most high.
type bound struct {
	high     *ir.Value
	gap      int64
	unsigned bool
}

// Limits on a search, which also keep a sum of gaps from overflowing.
const (
	maxGap      = 1 << 40
	searchDepth = 3
	searchWidth = 6 // the latest bounds of each value
)

func (r *ranges) assumeOrder(o order) {
	t, x, y, gap := o.low.Type, r.current(o.low), r.current(o.high), boolBit(o.strict)
	whole := anyOf(t)
	if o.unsigned {
		if y.umax < uint64(gap) || x.umin > whole.umax-uint64(gap) {
			return // never reached
		}
		r.refine(o.low, unsigned(t, 0, y.umax-uint64(gap), true))
		r.refine(o.high, unsigned(t, x.umin+uint64(gap), whole.umax, true))
		r.addBound(o.low, bound{o.high, gap, true})
		if y.min < 0 {
			return
		}
	} else {
		if y.max < whole.min+gap || x.min > whole.max-gap {
			return
		}
		r.refine(o.low, signed(t, whole.min, y.max-gap, true))
		r.refine(o.high, signed(t, x.min+gap, whole.max, true))
	}
	r.addBound(o.low, bound{o.high, gap, false})
	if base, c, ok := r.exactSum(o.low); ok {
		r.addBound(base, bound{o.high, gap + c, false})
	}
}

func (r *ranges) addBound(v *ir.Value, b bound) {
	if v.IsConst() || b.high.IsConst() {
		return // the intervals have it
	}
	r.above[v] = append(r.above[v], b)
	r.undo = append(r.undo, func() { r.above[v] = r.above[v][:len(r.above[v])-1] })
}

// exactSum matches a value plus a small constant, where the signed sum does not wrap.
func (r *ranges) exactSum(v *ir.Value) (base *ir.Value, c int64, ok bool) {
	if base, c, ok = constOperand(v, ir.OpAdd); !ok || c <= -maxGap || c >= maxGap {
		return v, 0, false
	}
	if _, _, ok = signedSum(v.Type, r.refreshed(base, 0), exactly(v.Type, c)); !ok {
		return v, 0, false
	}
	return base, c, true
}

// isKnown reports whether o is one of the recorded facts.
func (r *ranges) isKnown(o order) bool {
	return slices.ContainsFunc(r.above[o.low], func(b bound) bool {
		return b.high == o.high && b.unsigned == o.unsigned && b.gap >= boolBit(o.strict)
	})
}

// holds reports whether o can be shown here.
func (r *ranges) holds(o order) bool {
	if r.isKnown(o) {
		return true
	}
	x, y := r.current(o.low), r.current(o.high)
	if o.unsigned {
		if x.umax < y.umin || x.umax == y.umin && !o.strict {
			return true
		}
		if x.min < 0 {
			return false
		}
		// From a non-negative value up, the two orders agree.
	} else if x.max < y.min || x.max == y.min && !o.strict {
		return true
	}
	return r.atMost(o.low, boolBit(o.strict), o.high, searchDepth)
}

// atMost reports whether low + gap <= high, both signed, follows from a short chain of facts.
func (r *ranges) atMost(low *ir.Value, gap int64, high *ir.Value, depth int) bool {
	if top, ok := addChecked(r.refreshed(low, 0).max, gap); low == high && gap <= 0 || ok && top <= r.refreshed(high, 0).min {
		return true
	}
	if depth == 0 {
		return false
	}
	through := func(next *ir.Value, slack int64) bool { return r.atMost(next, gap-slack, high, depth-1) }
	bounds := r.above[low]
	for _, b := range bounds[max(len(bounds)-searchWidth, 0):] {
		if !b.unsigned && through(b.high, b.gap) {
			return true
		}
	}
	if base, c, ok := r.exactSum(low); ok && through(base, -c) {
		return true
	}
	if base, c, ok := r.exactSum(high); ok && r.atMost(low, gap-c, base, depth-1) {
		return true
	}
	if len(low.Args) != 2 || !low.Op.IsPure() {
		return false
	}
	a, b := low.Args[0], low.Args[1]
	x, y := r.refreshed(a, 0), r.refreshed(b, 0)
	switch low.Op {
	case ir.OpMinS:
		return through(a, 0) || through(b, 0)
	case ir.OpMaxS:
		return through(a, 0) && through(b, 0)
	case ir.OpAnd, ir.OpMinU:
		return x.min >= 0 && through(a, 0) || y.min >= 0 && through(b, 0)
	case ir.OpRemU, ir.OpRemS:
		return y.min > 0 && through(b, 1)
	case ir.OpShrU, ir.OpShrS:
		return x.min >= 0 && through(a, 0)
	case ir.OpDivU, ir.OpDivS:
		return x.min >= 0 && y.min > 0 && through(a, 0)
	case ir.OpSub:
		_, _, exact := signedDifference(low.Type, x, y)
		return exact && y.min >= 0 && through(a, min(y.min, maxGap))
	}
	return false
}
