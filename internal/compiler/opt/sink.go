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
		placeBeforeUses(b, values)
	}
	return len(sunk) > 0
}

// placeBeforeUses adds values to b as late as it can. At its start they would all be live at once, and set the kernel's count of registers.
func placeBeforeUses(b *ir.Block, values []*ir.Value) {
	waiting, users := map[*ir.Value]bool{}, b.Values
	for _, v := range values {
		waiting[v] = true
	}
	b.Values = nil
	var place func(v *ir.Value)
	place = func(v *ir.Value) {
		for _, a := range v.Args {
			if waiting[a] {
				waiting[a] = false
				place(a)
			}
		}
		b.Values = append(b.Values, v)
	}
	for _, v := range users {
		place(v)
	}
}
