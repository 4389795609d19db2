package opt

// The pass "indices" lets a panic name the index that a `for` kernel was at.
// Each check gets the indices as further operands, and each function that can
// panic gets them as further parameters. Outside the body they are -1.
// It only adds operands, so it changes no behaviour.

import "github.com/purecuda/purecuda/internal/compiler/ir"

func passIndices(u *unit) {
	funcs := u.kernel.Reachable()
	n := 0
	for _, f := range funcs {
		n = max(n, f.Indices)
	}
	u.kernel.Indices = n
	extended := map[*ir.Func]bool{}
	needs := func(v *ir.Value) bool { return v.Op == ir.OpCheck || extended[v.Callee] }
	for _, f := range funcs {
		if n == 0 || !contains(f.Blocks, needs) {
			continue
		}
		indices := make([]*ir.Value, n)
		for i := range indices {
			switch {
			case f.Kernel || f.Indices > 0 && i >= f.Indices:
				indices[i] = f.Const(ir.I64, -1)
			case f.Indices > 0:
				indices[i] = leadingParam(f, i)
			default:
				f.Params = append(f.Params, ir.Param{Type: ir.I64})
				indices[i], extended[f] = leadingParam(f, len(f.Params)-1), true
			}
		}
		for v := range f.Values() {
			if needs(v) {
				v.Args = append(v.Args, indices...)
			}
			if v.Op == ir.OpCheck {
				v.Off = int64(n)
			}
		}
	}
}

// leadingParam reads parameter i before anything else in f.
func leadingParam(f *ir.Func, i int) *ir.Value {
	v := f.NewValue(ir.OpParam, f.Params[i].Type)
	v.Aux, v.Block, v.Pos = int64(i), f.Entry(), f.Pos
	f.Entry().Values = append([]*ir.Value{v}, f.Entry().Values...)
	return v
}
