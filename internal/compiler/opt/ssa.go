package opt

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A variable is assigned in several blocks. Reading it makes the phis that SSA
// form needs, and some that it does not, which removeDead drops. Preds must be right.
type variable struct {
	typ          ir.Type
	atEnd, entry map[*ir.Block]*ir.Value
}

func newVariable(t ir.Type) *variable {
	return &variable{t, map[*ir.Block]*ir.Value{}, map[*ir.Block]*ir.Value{}}
}

// leaving returns the variable's value at the end of b.
func (x *variable) leaving(b *ir.Block) *ir.Value {
	if v := x.atEnd[b]; v != nil {
		return v
	}
	return x.entering(b)
}

// entering returns its value at the start of b. Where it was never assigned, that is zero.
func (x *variable) entering(b *ir.Block) *ir.Value {
	if v := x.entry[b]; v != nil {
		return v
	}
	switch len(b.Preds) {
	case 0:
		x.entry[b] = b.Func.Const(x.typ, 0)
	case 1:
		x.entry[b] = x.leaving(b.Preds[0])
	default:
		phi := at(b, nil).Phi(x.typ)
		x.entry[b] = phi
		for _, p := range b.Preds {
			phi.AddIncoming(p, x.leaving(p))
		}
	}
	return x.entry[b]
}

// repairUses makes each use of a value in variables read its variable
// instead, unless the use is in a block for which keep is true.
func repairUses(f *ir.Func, variables map[*ir.Value]*variable, keep func(*ir.Block) bool) {
	type use struct {
		user *ir.Value
		arg  int
	}
	var uses []use // gathered first, since reading adds phis
	for v := range f.Values() {
		for i, a := range v.Args {
			if variables[a] != nil {
				uses = append(uses, use{v, i})
			}
		}
	}
	for _, u := range uses {
		x := variables[u.user.Args[u.arg]]
		if u.user.Op == ir.OpPhi {
			if from := u.user.Blocks[u.arg]; !keep(from) {
				u.user.Args[u.arg] = x.leaving(from)
			}
		} else if !keep(u.user.Block) {
			u.user.Args[u.arg] = x.leaving(u.user.Block)
		}
	}
}

// duplicateFor gives pred a copy of its successor b for its own use, and leaves f tidy.
// b must have another predecessor, and must not be its own successor.
func duplicateFor(pred, b *ir.Block) {
	f, c := b.Func, newCloner(b.Func)
	for _, phi := range b.Phis() {
		c.values[phi] = phi.Incoming(pred)
	}
	c.region([]*ir.Block{b})
	twin := c.blocks[b]
	for _, s := range b.Succs() {
		for _, phi := range s.Phis() {
			phi.AddIncoming(twin, c.value(phi.Incoming(b)))
		}
	}
	retarget(pred, b, twin)
	f.Tidy()
	variables := map[*ir.Value]*variable{}
	for _, v := range b.Values {
		if v.Type != ir.Void {
			variables[v] = newVariable(v.Type)
			variables[v].atEnd[b], variables[v].atEnd[twin] = v, c.values[v]
		}
	}
	repairUses(f, variables, func(in *ir.Block) bool { return in == b || in == twin })
}

// usesOwnPhis reports whether a phi of b gets, from pred, a value that b itself defines.
func usesOwnPhis(pred, b *ir.Block) bool {
	return slices.ContainsFunc(b.Phis(), func(phi *ir.Value) bool { return phi.Incoming(pred).Block == b })
}
