package opt

// The pass "nowrap" finds the loops that the driver may unroll further. Its
// unroller takes it that a counter never wraps, which in Go one may, so package
// codegen forbids it for every other loop. A loop qualifies if it goes round by
// comparing a counter's next value with a fixed limit, and intervals show that sum to be exact.
// "narrow" keeps that so, since it narrows only what fits.

import (
	"math/bits"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func markNoWrap(f *ir.Func) (changed bool) {
	latches := map[*ir.Block]*loop{}
	for _, l := range findLoops(f) {
		if preds := l.header.Preds; l.innermost && len(preds) == 2 {
			if l.latch = preds[0]; !l.has[l.latch] {
				l.latch = preds[1]
			}
			latches[l.latch] = l
		}
	}
	if len(latches) == 0 {
		return false
	}
	walkRanges(f, func(r *ranges, v *ir.Value) {
		if l := latches[v.Block]; l != nil && v.Op == ir.OpIf && countsExactly(r, l, v.Args[0]) {
			l.header.NoWrap, changed = true, true
		}
	})
	return changed
}

func countsExactly(r *ranges, l *loop, test *ir.Value) bool {
	o, ok := orderOf(test, true)
	if !ok || l.defines(o.low) == l.defines(o.high) {
		return false
	}
	for _, phi := range l.header.Phis() {
		next, step := phi.Incoming(l.latch), l.stepOf(phi)
		if step == nil || next != o.low && next != o.high {
			continue
		}
		x, y := r.current(phi), r.current(step)
		if lo, _, exact := signedSum(phi.Type, x, y); exact && (!o.unsigned || lo >= 0 && x.min >= 0) {
			return true
		}
		top, carry := bits.Add64(x.umax, y.umax, 0)
		return o.unsigned && y.min >= 0 && carry == 0 && top <= phi.Type.Mask()
	}
	return false
}
