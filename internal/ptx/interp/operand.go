package interp

import (
	"strings"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// operands returns the instruction's operands, checking their number. The result
// has at least the least number even after an error.
func (d *decoder) operands(least, most int) []syntax.Operand {
	all := d.in.text.Operands
	if len(all) < least || len(all) > most {
		d.malformed("%s has %d operands, want %d", mnemonic(d.in.text), len(all), min(max(len(all), least), most))
		return make([]syntax.Operand, least)
	}
	return all
}

// bind takes a destination and sources of the given types. Predicates go to
// instr.preds and the rest to instr.args, each in order.
func (d *decoder) bind(result *dtype, sources ...*dtype) {
	all := d.operands(1+len(sources), 1+len(sources))
	d.write(all[0], result)
	for i, t := range sources {
		d.read(all[1+i], t)
	}
}

func (d *decoder) write(o syntax.Operand, t *dtype) {
	if t == pred {
		d.in.writtenPreds |= 1 << len(d.in.preds)
	}
	switch {
	case o.Kind != syntax.Name || o.Negated:
		d.malformed("the destination of %s must be a register", mnemonic(d.in.text))
	case t == pred && o.Name == "_":
		d.in.preds = append(d.in.preds, predicate{index: sinkPredicate})
	case t == pred:
		d.read(o, t)
	case o.Name == "_":
		d.in.args = append(d.in.args, d.temporary())
	default:
		d.in.args = append(d.in.args, operand{slot: d.register(o, t), written: true})
	}
}

func (d *decoder) read(o syntax.Operand, t *dtype) {
	if t == pred {
		d.in.preds = append(d.in.preds, d.predicate(o))
	} else {
		d.in.args = append(d.in.args, d.value(o, t))
	}
}

// writePair takes the d|p of a shuffle or a comparison, where p is optional.
func (d *decoder) writePair(o syntax.Operand, t *dtype) {
	pair := []syntax.Operand{o, {Name: "_"}}
	if o.Kind == syntax.Pair {
		pair = o.Elements
	}
	d.write(pair[0], t)
	d.write(pair[1], pred)
}

func (d *decoder) temporary() operand {
	d.registers++
	return operand{slot: d.registers - 1, written: true}
}

func (d *decoder) predicate(o syntax.Operand) predicate {
	if o.Kind == syntax.Immediate {
		return predicate{truePredicate, maskIf(o.Value.Bits == 0)}
	}
	s := d.lookup(o.Name)
	if !s.isRegister() || s.decl.Type != "pred" || o.Minus || o.Selector != "" || o.Index != nil || o.Value.Bits != 0 {
		d.malformed("%q is not a predicate", o.Name)
		return predicate{}
	}
	return predicate{s.register, maskIf(o.Negated)}
}

const componentNames = "xyzw"

// register returns the register that o names, which must be wide enough for t.
func (d *decoder) register(o syntax.Operand, t *dtype) int32 {
	s := d.lookup(o.Name)
	if !s.isRegister() || s.decl.Type == "pred" || o.Negated || o.Index != nil || o.Value.Bits != 0 {
		d.malformed("%q is not a declared data register", o.Name)
		return 0
	}
	if size := syntax.TypeSize(s.decl.Type); size < t.size() {
		d.malformed("%s has %d bits, too few for .%s", o.Name, 8*size, t.name)
	}
	component, n := 0, s.registerCount()
	if o.Selector != "" {
		component = max(strings.Index(componentNames, o.Selector), strings.Index("rgba", o.Selector))
	}
	if component < 0 || component >= n || len(o.Selector) != min(n-1, 1) || o.Minus {
		d.unsupported("with that form of %s", o.Name)
		return 0
	}
	return s.register + int32(component)
}

// value returns an operand to read. One that has to be worked out at run time
// gets an instruction of its own, ahead of the current one.
func (d *decoder) value(o syntax.Operand, t *dtype) operand {
	switch {
	case o.Kind == syntax.Immediate:
		return d.constant(immediate(o.Value, t))
	case o.Kind != syntax.Name:
		d.malformed("an operand of %s must be a register or a constant", mnemonic(d.in.text))
		return operand{}
	case d.lookup(o.Name).isRegister() && o.Value.Bits == 0:
		return operand{slot: d.register(o, t), bits: uint8(t.bits)}
	}
	produce := d.producer(o, t)
	result := d.temporary()
	d.emit(instr{run: produce.run, args: append([]operand{result}, produce.args...), text: d.in.text})
	return operand{slot: result.slot}
}

// producer returns an instruction, less its destination, that works out a special
// register, a symbol's address, or a register plus a constant.
func (d *decoder) producer(o syntax.Operand, t *dtype) instr {
	s, plus := d.lookup(o.Name), o.Value.Bits
	if s.isRegister() {
		o.Value.Bits = 0
		return instr{run: addIntegers(), args: []operand{d.value(o, t), d.constant(plus)}}
	}
	if s == nil && strings.HasPrefix(o.Name, "%") {
		return instr{run: d.special(o)}
	}
	at := d.symbolAddress(o)
	return instr{run: func(w *warp, in *instr, m mask) { w.arg(in, 0).fill(at.in(w.frame), m) }}
}

// symbolic is the address of a symbol within its own space.
type symbolic struct {
	space   space
	offset  uint64
	inFrame bool
}

func (s symbolic) in(f *frame) uint64 {
	if s.inFrame {
		return s.offset + localStart + uint64(f.base)
	}
	return s.offset
}

func (d *decoder) symbolAddress(o syntax.Operand) symbolic {
	s, plus := d.lookup(o.Name), o.Value.Bits
	if index, ok := d.program.functions[o.Name]; ok && s == nil {
		return symbolic{offset: functionAddress(index)}
	}
	if s == nil || s.decl == nil || o.Selector != "" || o.Negated || o.Minus {
		d.malformed("%q is not a declared register or variable", o.Name)
		return symbolic{}
	}
	if o.Index != nil {
		if o.Index.Kind != syntax.Immediate {
			d.unsupported("with a variable index into %s", o.Name)
		}
		plus += o.Index.Value.Bits * uint64(syntax.TypeSize(s.decl.Type)*s.decl.Vector)
	}
	switch r, placed := d.program.regions[s.decl]; {
	case placed:
		return symbolic{globalSpace, r.Base + plus, false}
	case s.inFrame:
		return symbolic{localSpace, uint64(s.offset) + plus, true}
	case s.decl.Space == "param":
		return symbolic{paramSpace, paramWindow + uint64(s.offset) + plus, false}
	case s.decl.Space == "shared":
		return symbolic{sharedSpace, d.sharedAddress(s.decl) + plus, false}
	case s.decl.Linkage == syntax.Extern && !strings.HasSuffix(s.decl.Type, "ref"):
		d.malformed("%s", unresolved(o.Name))
	}
	d.unsupported("on %s, which is a texture or a .local outside a function", o.Name)
	return symbolic{}
}

// elements splits {a, b}, a vector register or a .b128 into its n operands.
func (d *decoder) elements(o syntax.Operand, n int) []syntax.Operand {
	all := []syntax.Operand{o}
	if o.Kind == syntax.Vector {
		all = o.Elements
	} else if s := d.lookup(o.Name); s.isRegister() && s.registerCount() == n && n > 1 && n <= len(componentNames) {
		all = make([]syntax.Operand, n)
		for i := range all {
			all[i] = syntax.Operand{Name: o.Name, Selector: componentNames[i : i+1]}
		}
	}
	if len(all) != n {
		d.malformed("an operand of %s has %d elements, want %d", mnemonic(d.in.text), len(all), n)
		return make([]syntax.Operand, n)
	}
	return all
}

func (d *decoder) readAll(o syntax.Operand, t *dtype, n int) {
	for _, element := range d.elements(o, n) {
		d.read(element, t)
	}
}

func (d *decoder) writeAll(o syntax.Operand, t *dtype, n int) {
	for _, element := range d.elements(o, n) {
		d.write(element, t)
	}
}

// literal returns an operand that must be an integer from 0 to most.
func (d *decoder) literal(o syntax.Operand, most uint64) uint64 {
	if o.Kind != syntax.Immediate || o.Value.IsFloat() || o.Value.Bits > most {
		d.malformed("an operand of %s must be a constant from 0 to %d", mnemonic(d.in.text), most)
		return 0
	}
	return o.Value.Bits
}
