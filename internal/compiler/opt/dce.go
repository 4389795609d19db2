package opt

// The pass "dce" removes instructions whose results nothing needs, and phis
// that can have only one value. An instruction is needed if it has an effect,
// or if a needed one uses it. A load has none: the check before it is an
// instruction of its own.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func removeDead(f *ir.Func) bool {
	changed := removeTrivialPhis(f)
	live := make([]bool, f.NumValues())
	var work []*ir.Value
	for v := range f.Values() {
		if hasEffect(v) {
			live[v.ID], work = true, append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		v.ResolveArgs()
		for _, a := range v.Args {
			if !live[a.ID] {
				live[a.ID], work = true, append(work, a)
			}
		}
	}
	for _, b := range f.Blocks {
		n := len(b.Values)
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return !live[v.ID] })
		changed = changed || len(b.Values) < n
	}
	return changed
}

// removePromises is removeDead for when no pass will ask what the front end has promised.
func removePromises(f *ir.Func) bool {
	for v := range f.Values() {
		if v.Op == ir.OpAssume || v.Op == ir.OpExtent || v.Op == ir.OpKeepRolled {
			v.Remove()
		}
	}
	f.Tidy()
	removeDead(f)
	return true
}

func hasEffect(v *ir.Value) bool {
	switch v.Op {
	case ir.OpPhi, ir.OpAlloca, ir.OpLoad, ir.OpLoadVector:
		return false
	}
	return !v.Op.IsPure()
}

// removeTrivialPhis replaces each phi whose operands are itself and one other value.
func removeTrivialPhis(f *ir.Func) (changed bool) {
	for again := true; again; {
		again = false
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op != ir.OpPhi && v.Op != ir.OpAlias {
					break
				}
				if x := onlyOperand(v); v.Op == ir.OpPhi && x != nil {
					v.ReplaceWith(x)
					again, changed = true, true
				}
			}
		}
	}
	return changed
}

func onlyOperand(phi *ir.Value) (only *ir.Value) {
	phi.ResolveArgs()
	for _, a := range phi.Args {
		if a != phi && a != only {
			if only != nil {
				return nil
			}
			only = a
		}
	}
	return only
}
