package opt

// The pass "rotate" moves a loop's test from its start to its end, and puts a
// copy of the test before the loop. The same instructions run in the same
// order. An iteration then has one branch, and the other loop passes need know only this form.

import "github.com/purecuda/purecuda/internal/compiler/ir"

func rotateLoops(f *ir.Func) bool {
	return eachLoop(f, -1, func(l *loop) bool {
		header := []*ir.Block{l.header}
		if l.exitSide(l.header) < 0 || l.exitSide(l.latch) >= 0 || size(header) > rotateHeader || contains(header, isConvergent) {
			return false
		}
		duplicateFor(l.preheader, l.header)
		return true
	})
}
