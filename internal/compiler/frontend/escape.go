package frontend

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A kernel has no heap: each variable, closure and boxed value gets one slot in its unit's frame. That is right
// unless the code that makes it runs again while a pointer to the last one is kept. Only a loop runs it again,
// since a function that returns its own variables is no unit. So it is enough that, at the top of each loop,
// nothing that comes from outside or from the last iteration leads to an object that the loop makes.

// checkEscapes finds the objects that one slot cannot stand for.
func (u *unit) checkEscapes() {
	u.escapes = map[*object]bool{}
	for _, f := range u.frames {
		for _, l := range f.flow.loops {
			seen := map[*object]bool{}
			for _, v := range f.carriedInto(l) {
				f.carried(v, l).visit(seen, func(o *object) {
					if f.makesIn(l, o) {
						u.escapes[o] = true
					}
				})
			}
		}
	}
}

// carriedInto returns the values that may be in use at the top of l.
func (f *frame) carriedInto(l loop) (values []ssa.Value) {
	for v := range f.values {
		instr, isInstr := v.(ssa.Instruction)
		_, isPhi := v.(*ssa.Phi)
		if !isInstr || instr.Block().Dominates(l.header) && (isPhi || instr.Block() != l.header) {
			values = append(values, v)
		}
	}
	return values
}

// carried returns what v leads to. The current copy of a for statement's variable does not count for that statement:
// it has a slot of its own.
func (f *frame) carried(v ssa.Value, l loop) facts {
	if phi, ok := v.(*ssa.Phi); ok && phi.Block() == l.header {
		if first, next := loopVariable(phi); first != nil {
			return slices.Concat(f.objectAt(first).contents, f.objectAt(next).contents)
		}
	}
	return f.values[v]
}

// makesIn reports whether l, or a call in it, makes o.
func (f *frame) makesIn(l loop, o *object) bool {
	site := o.site
	for up := o.frame; up != nil && up.unit == f.unit; up, site = up.caller, up.call {
		if up == f {
			return l.blocks[site.Block()]
		}
	}
	return false
}

// checkSlot refuses an instruction whose object needs the heap.
func (l *lowering) checkSlot(site ssa.Instruction, what string) {
	if l.escapes[l.objects[site]] {
		l.refuse(&reason{
			message: what + " needs the heap: a loop makes it anew, and a pointer to it may outlive the iteration",
			advice:  "Declare it before the loop, or keep a copy of its value instead of its address.",
		})
	}
}

func describeVariable(v *ssa.Alloc) string {
	if slices.Contains([]string{"", "new", "complit", "slicelit", "makeslice", "varargs"}, v.Comment) {
		return "this " + typeName(elemOf(v.Type()))
	}
	return "the variable " + v.Comment
}
