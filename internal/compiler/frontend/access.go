package frontend

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// This file lowers the loads and stores of package intrinsic, which move a value in pieces of up to 16 bytes.
// The value passes through a slot, where its scalars become the pieces' words. The pass "promote" removes the slot.

const vectorBytes = 16

// An access is one way to load or store.
type access struct {
	scalar, vector ir.Op
	cache          string
}

func defineAccesses() {
	for name, a := range map[string]access{
		"Load":          {ir.OpLoad, ir.OpLoadVector, ""},
		"LoadReadOnly":  {ir.OpLoad, ir.OpLoadVector, ir.CacheReadOnly},
		"LoadStreaming": {ir.OpLoad, ir.OpLoadVector, ir.CacheStreaming},
		"LoadRelaxed":   {ir.OpAtomicLoad, ir.OpAtomicLoadVector, ""},
	} {
		define(intrinsicPath+"."+name, a.load)
	}
	for name, a := range map[string]access{
		"Store":          {ir.OpStore, ir.OpStoreVector, ""},
		"StoreStreaming": {ir.OpStore, ir.OpStoreVector, ir.CacheStreaming},
		"StoreRelaxed":   {ir.OpAtomicStore, ir.OpAtomicStoreVector, ""},
	} {
		define(intrinsicPath+"."+name, a.store).writes = true
	}
	define(intrinsicPath+".Fence", statement(ir.OpFence))
	define(intrinsicPath+".Prefetch", statement(ir.OpPrefetch))
}

// A piecewise is a value on its way to or from memory.
type piecewise struct {
	typ         types.Type
	size, piece int64
	word        ir.Type // a piece is 1, 2 or 4 of these
	slot        *ir.Value
}

// split returns how to move what the call's first argument points to.
func (a access) split(c intrinsicCall) (p piecewise, refusal *reason) {
	p.typ = elemOf(c.instr.Call.Args[0].Type())
	if HasPointers(p.typ) || CountScalars(p.typ) > MaxScalars {
		return p, &reason{
			message: "a " + typeName(p.typ) + " cannot be moved in pieces",
			advice:  fmt.Sprintf("Move values without pointers, of at most %d numbers.", MaxScalars),
		}
	}
	p.size = sizeOf(p.typ)
	p.piece = min(p.size&-p.size, vectorBytes)
	switch scalars := c.k.scalarTypes(p.typ); {
	case a.scalar.IsAtomic():
		p.word = ir.Int(min(p.piece, wordSize))
	case len(slices.Compact(scalars)) == 1 && scalars[0].Size() >= 4:
		p.word = scalars[0]
	default:
		p.word = ir.Int(min(p.piece, 4))
	}
	p.slot = c.alloca(max(p.size, 1), wordSize)
	return p, nil
}

func (a access) load(c intrinsicCall) value {
	p, refusal := a.split(c)
	if refusal != nil {
		return c.refuseValue(c.instr, refusal)
	}
	for at := int64(0); at < p.size; at += p.piece {
		var v *ir.Value
		var words value
		if n := p.piece / p.word.Size(); n == 1 {
			v = c.b.Emit(a.scalar, p.word, c.offset(c.args[0], at))
			words = value{v}
		} else {
			v = c.b.Op(a.vector, c.offset(c.args[0], at))
			v.Aux, v.Off = n, int64(p.word)
			words = c.b.Results(v, slices.Repeat([]ir.Type{p.word}, int(n))...)
		}
		v.Text = a.cache
		for i, word := range words {
			c.b.Store(c.offset(p.slot, at+int64(i)*p.word.Size()), word)
		}
	}
	return c.read(p.slot, p.typ)
}

func (a access) store(c intrinsicCall) value {
	p, refusal := a.split(c)
	if refusal != nil {
		c.refuse(refusal)
		return nil
	}
	c.clear(p.slot, p.typ) // its padding
	c.write(p.slot, p.typ, c.args[1:])
	for at := int64(0); at < p.size; at += p.piece {
		args := value{c.offset(c.args[0], at)}
		for offset := at; offset < at+p.piece; offset += p.word.Size() {
			args = append(args, c.b.Load(p.word, c.offset(p.slot, offset)))
		}
		c.b.Op(choose(len(args) == 2, a.scalar, a.vector), args...).Text = a.cache
	}
	return nil
}
