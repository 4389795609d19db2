package opt

// The pass "nowrap" finds the loops that the driver may unroll further. Its
// unroller takes it that a counter never wraps, and that the distance to the limit
// fits a signed number. In Go neither need hold, so package codegen forbids it for
// every other loop. A loop qualifies if it goes round by comparing a counter's next
// value with a fixed limit, and intervals show both, whatever "narrow" then does.

import (
	"math"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func markNoWrap(f *ir.Func) (changed bool) {
	latches := map[*ir.Block]*loop{}
	for _, l := range findLoops(f) {
		if preds := l.header.Preds; l.innermost && len(preds) == 2 && !l.isKeptRolled() {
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
		limit := o.high
		if next == o.high {
			limit = o.low
		}
		x := r.current(phi)
		lo, _, exact := signedSum(phi.Type, x, r.current(step))
		whole := x.join(r.current(limit))
		distance, fits := subChecked(whole.max, whole.min)
		staysWide := phi.Type == ir.I64 && !x.fitsInt32() && !x.fitsUint32()
		return exact && fits && (!o.unsigned || min(lo, whole.min) >= 0) && phi.Type >= ir.I32 &&
			(distance < math.MaxInt32 || staysWide && distance < math.MaxInt64)
	}
	return false
}
