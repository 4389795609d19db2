package interp

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// A call passes data registers and bytes of the stack. Any other argument or result
// has a stand-in on both sides, which steps copy it to and from: a data register for
// a predicate, and a .param variable for a vector or a .b128.

// standIn pairs such a value with the declaration that is passed in its place.
type standIn struct {
	value syntax.Operand
	of    *symbol // the value's register, or its first
	count int     // of registers
	decl  *syntax.Declaration
}

// standInFor declares a stand-in if o needs one. Its name is one that PTX cannot spell.
func (d *decoder) standInFor(o syntax.Operand) (s standIn, needed bool) {
	first := o
	if o.Kind == syntax.Vector && len(o.Elements) > 0 {
		first = o.Elements[0]
	}
	s = standIn{value: o, of: d.lookup(first.Name), count: len(o.Elements)}
	if !s.of.isRegister() {
		return s, false
	}
	s.decl = &syntax.Declaration{Name: fmt.Sprint("stand-in ", len(d.scope.names)), Type: "b32", Vector: 1, Count: -1, Line: d.line}
	switch {
	case o.Kind == syntax.Name && s.of.decl.Type == "pred":
		s.decl.Space, s.decl.Size = "reg", 1
		return s, true
	case o.Kind == syntax.Name && o.Selector == "":
		s.count = s.of.registerCount()
	}
	s.decl.Space, s.decl.Size, s.decl.Align = "param", s.count*s.elementBytes(), maxAccessBytes
	return s, s.count > 1
}

func (s standIn) elementBytes() int { return min(syntax.TypeSize(s.of.decl.Type), 8) }

// copyValue emits the step that copies a value to its stand-in, or back.
func (d *decoder) copyValue(s standIn, back bool) {
	other := syntax.Operand{Name: s.decl.Name}
	number := func(n uint64) syntax.Operand {
		return syntax.Operand{Kind: syntax.Immediate, Value: syntax.Constant{Bits: n}}
	}
	at := syntax.Operand{Kind: syntax.Address, Elements: []syntax.Operand{other}}
	vector := []string{"param", fmt.Sprint("v", s.count), fmt.Sprint("b", 8*s.elementBytes())}
	switch isPredicate := s.decl.Space == "reg"; {
	case isPredicate && back:
		d.plainStep(allLanes, "setp", []string{"ne", "b32"}, s.value, other, number(0))
	case isPredicate:
		d.plainStep(allLanes, "selp", []string{"b32"}, other, number(1), number(0), s.value)
	case back:
		d.plainStep(allLanes, "ld", vector, s.value, at)
	default:
		d.plainStep(allLanes, "st", vector, at, s.value)
	}
}

// withStandIns returns a list of actuals with stand-ins in the place of those that need one.
func (d *decoder) withStandIns(list syntax.Operand) (_ syntax.Operand, standIns []standIn) {
	list.Elements = append([]syntax.Operand(nil), list.Elements...)
	for i, o := range list.Elements {
		if s, needed := d.standInFor(o); needed {
			d.declare(s.decl)
			list.Elements[i], standIns = syntax.Operand{Name: s.decl.Name}, append(standIns, s)
		}
	}
	return list, standIns
}

func decodeCall(d *decoder) action {
	d.flag("uni")
	outer, top := d.scope, d.frameTop
	d.openScope()
	defer func() { d.scope, d.frameTop = outer, top }()
	all := append([]syntax.Operand(nil), d.operands(1, 4)...)
	var args, results []standIn
	for i, o := range all {
		if o.Kind == syntax.List && i == 0 {
			all[i], results = d.withStandIns(o)
		} else if o.Kind == syntax.List {
			all[i], args = d.withStandIns(o)
		}
	}
	if len(args)+len(results) == 0 {
		return d.call(all)
	}
	return d.inSteps(func() action {
		for _, s := range args {
			d.copyValue(s, false)
		}
		d.step(func() action { return d.call(all) })
		for _, s := range results {
			d.copyValue(s, true)
		}
		return nothing
	})
}

// formal declares a parameter or a result of the function.
func (d *decoder) formal(v *syntax.Declaration, isResult bool) variable {
	own := d.declare(v)
	if !own.inFrame && (!own.isRegister() || v.Count >= 0) && d.err == nil {
		d.err = &UnsupportedError{Instruction: "." + v.Space + " ." + v.Type, Line: v.Line, Reason: "as a parameter"}
	}
	if s, needed := d.standInFor(syntax.Operand{Name: v.Name}); needed {
		s.value.Name = s.decl.Name + " stands for" // since an inner scope may hide its own name
		d.define(s.value.Name, v.Line, own)
		if own = d.declare(s.decl); isResult {
			d.resultStandIns = append(d.resultStandIns, s)
		} else {
			d.in = instr{text: &syntax.Instruction{Line: v.Line}}
			d.copyValue(s, true)
		}
	}
	return variable{inFrame: own.inFrame, offset: own.offset, size: v.Size, slot: own.register}
}
