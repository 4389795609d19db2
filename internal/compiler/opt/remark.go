package opt

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// Remark names something slow that remains at a line.
type Remark struct {
	Pos  *ir.Pos
	Text string
}

// remarks lists the checks and the local memory that remain, each once for a line.
// A check that is only in a loop which runs when its faster copy cannot is marked so.
func remarks(kernel *ir.Func) (checks, locals []Remark) {
	seen := map[[2]string]bool{}
	add := func(list *[]Remark, pos *ir.Pos, text string) {
		if key := [2]string{pos.String(), text}; !seen[key] {
			seen[key], *list = true, append(*list, Remark{pos, text})
		}
	}
	var hoisted []*ir.Value
	for _, f := range kernel.Reachable() {
		cold := map[*ir.Block]bool{}
		for _, l := range findLoops(f) {
			for _, b := range l.blocks {
				cold[b] = cold[b] || l.header.Cold
			}
		}
		for v := range f.Values() {
			switch b := v.Block; {
			case v.Op == ir.OpAlloca:
				add(&locals, v.Pos, fmt.Sprintf("%d bytes of local memory", v.Aux))
			case v.Op != ir.OpCheck:
			case cold[b] || likelyPart(v) != nil || isFailure(b) && len(b.Preds) == 1 && cold[b.Preds[0]]:
				hoisted = append(hoisted, v)
			default:
				add(&checks, v.Pos, v.Text)
			}
		}
	}
	for _, v := range hoisted {
		if !seen[[2]string{v.Pos.String(), v.Text}] {
			add(&checks, v.Pos, v.Text+", made once before its loop")
		}
	}
	return checks, locals
}
