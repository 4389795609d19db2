package opt

// The pass "spaces" finds which address space each pointer is in, so that its
// accesses name the space and a shared one takes 32 bits. A pointer is in a
// space if everything that it can come from is. Where such a pointer is stored,
// returned, or meets one from elsewhere, it is converted to a generic address.
//
// Read-only data goes to constant memory if all threads seem to read it at the
// same offsets, and to global memory otherwise. Either is correct.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// undecided is the space of a pointer that nothing has been found to flow to yet.
const undecided ir.Space = 255

// constantBytes is how much read-only data a kernel keeps in constant memory: what the cache for it holds.
const constantBytes = 2048

func meet(a, b ir.Space) ir.Space {
	switch {
	case a == undecided:
		return b
	case b == undecided || a == b:
		return a
	}
	return ir.Generic
}

func inferSpaces(u *unit) {
	funcs := u.kernel.Reachable()
	constant := uniformTables(funcs)
	for _, f := range funcs {
		for i := range f.Params {
			f.Params[i].Space = undecided
		}
	}
	for _, f := range slices.Backward(funcs) {
		propagateSpaces(f, constant)
		for v := range f.Values() {
			for i, a := range v.Args {
				if v.Op == ir.OpCall {
					v.Callee.Params[i].Space = meet(v.Callee.Params[i].Space, a.Space)
				}
			}
		}
	}
	for _, f := range funcs {
		convertPointers(f)
	}
}

// pointerSources returns the operands that v's pointer is derived from.
func pointerSources(v *ir.Value) []*ir.Value {
	switch {
	case v.Type != ir.Ptr:
	case v.Op == ir.OpAddPtr || v.Op == ir.OpAligned:
		return v.Args[:1]
	case v.Op == ir.OpSelect:
		return v.Args[1:]
	case v.Op == ir.OpPhi:
		return v.Args
	}
	return nil
}

func propagateSpaces(f *ir.Func, constant map[*ir.Global]bool) {
	var derived []*ir.Value
	for v := range f.Values() {
		switch {
		case v.Op == ir.OpAlloca:
			v.Space = ir.LocalSpace
		case v.Op == ir.OpParam && v.Type == ir.Ptr && f.Kernel:
			v.Space = ir.GlobalSpace
		case v.Op == ir.OpParam && v.Type == ir.Ptr:
			v.Space = f.Params[v.Aux].Space
		case pointerSources(v) != nil:
			v.Space, derived = undecided, append(derived, v)
		}
		for _, a := range v.Args {
			switch {
			case a.Op != ir.OpGlobal:
			case a.Global.Shared:
				a.Space = ir.SharedSpace
			case constant[a.Global]:
				a.Space = ir.ConstSpace
			default:
				a.Space = ir.GlobalSpace
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, v := range derived {
			old := v.Space
			for _, a := range pointerSources(v) {
				v.Space = meet(v.Space, a.Space)
			}
			changed = changed || v.Space != old
		}
	}
}

// operandSpace returns the space that v needs its pointer operand i in.
func operandSpace(v *ir.Value, i int) ir.Space {
	switch {
	case pointerSources(v) != nil:
		return v.Space
	case v.Op == ir.OpCall:
		return v.Callee.Params[i].Space
	case i == 0 && v.Op.IsAccess():
		return v.Args[0].Space
	}
	return ir.Generic
}

func convertPointers(f *ir.Func) {
	for _, block := range f.Blocks {
		values, b := block.Values, at(block, nil)
		block.Values = nil
		for _, v := range values {
			b.Pos = v.Pos
			for i, a := range v.Args {
				if v.Op != ir.OpPhi && a.Type == ir.Ptr && a.Space != operandSpace(v, i) {
					v.Args[i] = b.Op(ir.OpToGeneric, a)
				}
			}
			if v.Op == ir.OpAddPtr && v.Space == ir.SharedSpace {
				if offset := v.Args[1]; offset.IsConst() {
					v.Args[1] = b.Const(ir.I32, offset.Aux)
				} else {
					v.Args[1] = lowHalf(b, offset)
				}
			}
			block.Values = append(block.Values, v)
		}
	}
	for _, block := range f.Blocks {
		for _, phi := range block.Phis() {
			for i, a := range phi.Args {
				if a.Space != phi.Space {
					phi.Args[i] = at(phi.Blocks[i], phi.Pos).Op(ir.OpToGeneric, a)
				}
			}
		}
	}
}

// uniformTables returns the read-only data that is only ever loaded from, at offsets that do not depend on the thread.
func uniformTables(funcs []*ir.Func) map[*ir.Global]bool {
	var tables []*ir.Global
	ruledOut := map[*ir.Global]bool{}
	for _, f := range funcs {
		varies := varying(f)
		for v := range f.Values() {
			for i, a := range v.Args {
				if a.Type != ir.Ptr || !isReadOnly(object(a)) {
					continue
				}
				g := object(a).Global
				if !slices.Contains(tables, g) {
					tables = append(tables, g)
				}
				isLoad := i == 0 && (v.Op == ir.OpLoad || v.Op == ir.OpLoadVector) && !varies[a.ID]
				if !isLoad && (pointerSources(v) == nil || object(v) != object(a)) {
					ruledOut[g] = true
				}
			}
		}
	}
	constant, total := map[*ir.Global]bool{}, int64(0)
	for _, g := range tables {
		if !ruledOut[g] && len(g.Pointers) == 0 && total+g.Size <= constantBytes {
			constant[g], total = true, total+g.Size
		}
	}
	return constant
}

// varying marks, by ID, the values that are computed from a thread's index or from memory.
func varying(f *ir.Func) []bool {
	varies := make([]bool, f.NumValues())
	for changed := true; changed; {
		changed = false
		for v := range f.Values() {
			source := v.Op == ir.OpThreadIdx || v.Op == ir.OpLane || v.Op == ir.OpParam && !f.Kernel || !v.Op.IsPure() && v.Op != ir.OpPhi
			if !varies[v.ID] && (source || slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return varies[a.ID] })) {
				varies[v.ID], changed = true, true
			}
		}
	}
	return varies
}
