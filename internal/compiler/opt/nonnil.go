package opt

// The pass "nonnil" drops a function's nil checks of a parameter for which every
// call passes a pointer that is not nil. All calls are known, and it goes from
// callers to callees, so that what it finds for one serves the next.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// isNonNil reports whether OpNonNil holds of p by its definition.
func isNonNil(p *ir.Value) bool { return p.Op == ir.OpAddPtr || isOwnObject(p) || isArgument(p) }

func dropNilChecks(u *unit) {
	type param struct {
		of    *ir.Func
		index int64
	}
	mayBeNil := map[param]bool{}
	for _, f := range slices.Backward(u.kernel.Reachable()) {
		nonNil := func(p *ir.Value) bool { return isNonNil(p) || p.Op == ir.OpParam && !mayBeNil[param{f, p.Aux}] }
		for v := range f.Values() {
			for i, a := range v.Args {
				if v.Op == ir.OpCall && !nonNil(a) {
					mayBeNil[param{v.Callee, int64(i)}] = true
				}
			}
			if v.Op == ir.OpNonNil && nonNil(v.Args[0]) {
				v.ReplaceWith(f.Const(ir.Bool, 1))
			}
		}
	}
}
