package opt

// The pass "prove" removes checks and branches whose outcome follows from
// those that dominate them, and makes signed operations on values that are never
// negative unsigned, which is cheaper. A replacement equals the original
// wherever that is reached. It carries no promise, so it can be moved like any other.

import "github.com/purecuda/purecuda/internal/compiler/ir"

var unsignedForms = map[ir.Op]ir.Op{ir.OpDivS: ir.OpDivU, ir.OpRemS: ir.OpRemU, ir.OpShrS: ir.OpShrU, ir.OpSignExt: ir.OpZeroExt}

func prove(f *ir.Func) bool {
	var edits []func() // made afterwards, so that the analysis sees one function throughout
	walkRanges(f, func(r *ranges, v *ir.Value) {
		if x := provenValue(r, v); x != nil {
			edits = append(edits, func() { v.ReplaceWith(x) })
			return
		}
		if op, ok := unsignedForms[v.Op]; ok && r.current(v.Args[0]).min >= 0 && (!isDivision(op) || r.current(v.Args[1]).min >= 0) {
			edits = append(edits, func() { v.Op = op })
		}
		for i, a := range v.Args {
			if c := provenOperand(r, v, a); c != nil {
				edits = append(edits, func() { v.Args[i] = c })
			}
		}
		if (v.Op == ir.OpCheck || v.Op == ir.OpIf || v.Op == ir.OpSelect) && !v.Args[0].IsConst() {
			switch truth, known := r.decide(v.Args[0]); {
			case known && truth && v.Op == ir.OpCheck:
				edits = append(edits, v.Remove)
			case known:
				edits = append(edits, func() { v.Args[0] = f.Const(ir.Bool, boolBit(truth)) })
			}
		}
	})
	for _, edit := range edits {
		edit()
	}
	return len(edits) > 0
}

// provenOperand returns the constant that a is where v uses it, or nil.
func provenOperand(r *ranges, v, a *ir.Value) *ir.Value {
	if a.IsConst() || v.Op != ir.OpAnd && v.Op != ir.OpOr {
		return nil
	}
	if x := r.of[a.ID]; x.min == x.max {
		return r.f.Const(a.Type, x.min)
	}
	if a.Type == ir.Bool {
		if truth, known := r.decide(a); known {
			return r.f.Const(ir.Bool, boolBit(truth))
		}
	}
	return nil
}

// provenValue returns a constant or an operand that v equals, or nil.
func provenValue(r *ranges, v *ir.Value) *ir.Value {
	if !isTracked(v) || hasEffect(v) {
		return nil
	}
	if x := r.of[v.ID]; x.min == x.max {
		return r.f.Const(v.Type, x.min)
	}
	switch v.Op {
	case ir.OpEq, ir.OpNe, ir.OpLtS, ir.OpLeS, ir.OpLtU, ir.OpLeU:
		if truth, known := r.decide(v); known {
			return r.f.Const(ir.Bool, boolBit(truth))
		}
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		for i, a := range v.Args {
			if r.holds(order{a, v.Args[1-i], false, v.Op == ir.OpMinU || v.Op == ir.OpMaxU}) {
				if v.Op == ir.OpMinS || v.Op == ir.OpMinU {
					return a
				}
				return v.Args[1-i]
			}
		}
	case ir.OpRemU:
		if r.holds(order{v.Args[0], v.Args[1], true, true}) {
			return v.Args[0]
		}
	case ir.OpAnd:
		if mask := v.Args[1]; mask.IsConst() && v.Type.IsInt() && mask.Uint()&(mask.Uint()+1) == 0 && r.current(v.Args[0]).umax <= mask.Uint() {
			return v.Args[0]
		}
	case ir.OpZeroExt, ir.OpSignExt: // of a truncation that lost nothing
		if from := v.Args[0]; from.Op == ir.OpTrunc && from.Args[0].Type == v.Type {
			x, narrow := r.current(from.Args[0]), anyOf(from.Type)
			if v.Op == ir.OpZeroExt && x.umax <= narrow.umax || v.Op == ir.OpSignExt && narrow.min <= x.min && x.max <= narrow.max {
				return from.Args[0]
			}
		}
	}
	return nil
}
