package opt

// The pass "counters" finds a phi that follows another's count at a fixed
// distance, as rotating a loop over a slice leaves, and computes it from that
// one. If the distance is the same on entry and after an iteration, it always is.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func joinCounters(f *ir.Func) bool {
	return eachLoop(f, -1, func(l *loop) bool {
		for _, phi := range l.header.Phis() {
			leader, ahead, _ := constOperand(phi.Incoming(l.latch), ir.OpAdd)
			if leader == phi || leader.Op != ir.OpPhi || leader.Block != l.header {
				continue
			}
			step := l.stepOf(leader)
			if step == nil || !step.IsConst() || !phi.Type.IsInt() {
				continue
			}
			if d, ok := distance(phi.Incoming(l.preheader), leader.Incoming(l.preheader)); ok && phi.Type.Wrap(d) == phi.Type.Wrap(ahead-step.Aux) {
				sum := f.NewValue(ir.OpAdd, phi.Type, leader, f.Const(phi.Type, d))
				sum.Block, sum.Pos = l.header, phi.Pos
				l.header.Values = slices.Insert(l.header.Values, len(l.header.Phis()), sum)
				phi.ReplaceWith(sum)
				return true
			}
		}
		return false
	})
}

// distance returns x - y, if that is plainly a constant.
func distance(x, y *ir.Value) (int64, bool) {
	a, c, _ := constOperand(x, ir.OpAdd)
	b, d, _ := constOperand(y, ir.OpAdd)
	if a.IsConst() && b.IsConst() {
		return a.Aux + c - b.Aux - d, true
	}
	return c - d, a == b
}
