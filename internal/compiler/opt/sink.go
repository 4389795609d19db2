package opt

// The pass "sink" moves what only a panic needs into the block that panics, so
// that a thread which passes its checks does not compute it. It moves only pure
// instructions, to a block that their operands dominate.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func sinkToFailures(f *ir.Func) bool {
	// Going backwards, all uses of a value but those by phis are seen before it.
	usedIn, usedWidely := make([]*ir.Block, f.NumValues()), make([]bool, f.NumValues())
	for v := range f.Values() {
		for _, a := range v.Args {
			usedWidely[a.ID] = usedWidely[a.ID] || v.Op == ir.OpPhi
		}
	}
	sunk := map[*ir.Block][]*ir.Value{}
	for _, b := range slices.Backward(f.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			isSingle := v.Type != ir.Void && v.Op != ir.OpResult
			if to := usedIn[v.ID]; to != nil && to != b && !usedWidely[v.ID] && v.Op.IsPure() && isSingle && isFailure(to) {
				v.Block, sunk[to] = to, append(sunk[to], v)
			}
			for _, a := range v.Args {
				usedWidely[a.ID] = usedWidely[a.ID] || usedIn[a.ID] != nil && usedIn[a.ID] != v.Block
				usedIn[a.ID] = v.Block
			}
		}
	}
	for b, values := range sunk {
		slices.Reverse(values)
		b.Values = slices.Insert(b.Values, len(b.Phis()), values...)
	}
	return len(sunk) > 0
}
