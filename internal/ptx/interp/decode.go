package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// decoder turns one function into instrs. Its first error sticks, and after one
// its methods return harmless values, so decoding needs no error checks.
type decoder struct {
	*linker
	fn        *function
	scope     *scope
	registers int32 // virtual ones, which assignSlots packs into slots
	frameTop  int
	err       error

	in        instr    // the instruction being decoded
	modifiers []string // those of it not yet taken
	line      int
}

func (l *linker) decode(f *function) error {
	d := decoder{linker: l, fn: f, line: f.text.Line}
	f.preds = fixedPredicates
	d.openScope()
	d.declareParams()
	if f.text.Body == nil {
		return d.bindBuiltin()
	}
	if cluster := f.text.RequiredCluster; max(cluster[0], cluster[1], cluster[2]) > 1 {
		return &UnsupportedError{Instruction: ".reqnctapercluster", Line: f.text.Line}
	}
	d.block(f.text.Body)
	for range 2 { // one for falling off the end, and one for pc to point at after that
		d.instruction(&syntax.Instruction{Op: "ret", Line: d.line})
	}
	if d.err != nil {
		return d.err
	}
	blocks := basicBlocks(f.code)
	rankBlocks(f.code, blocks)
	if assignSlots(f, blocks, int(d.registers)); f.slots > MaxRegisters {
		return malformed(f.text.Line, "%s needs %d registers at once, more than the limit of %d", f.text.Name, f.slots, MaxRegisters)
	}
	for i := range f.code {
		if in := &f.code[i]; in.id != 0 {
			in.id = int32(len(l.accessors))
			l.accessors = append(l.accessors, in)
		}
	}
	return nil
}

func (d *decoder) block(b *syntax.Block) {
	outer, top := d.scope, d.frameTop
	d.openScope()
	for _, s := range b.Statements { // a jump may come before its label
		switch s := s.(type) {
		case *syntax.Label:
			d.define(s.Name, s.Line, &symbol{label: &label{}})
		case *syntax.Targets:
			d.define(s.Name, s.Line, &symbol{targets: s})
		}
	}
	for _, s := range b.Statements {
		if d.err != nil {
			return
		}
		switch s := s.(type) {
		case *syntax.Block:
			d.block(s)
		case *syntax.Declaration:
			d.declare(s)
		case *syntax.Label:
			d.scope.names[s.Name].label.pc = len(d.fn.code)
		case *syntax.Instruction:
			d.instruction(s)
		}
	}
	d.scope, d.frameTop = outer, top
}

func (d *decoder) instruction(text *syntax.Instruction) {
	d.in, d.line = instr{text: text}, text.Line
	d.modifiers = append(d.modifiers[:0], text.Modifiers...)
	decode := opcodes[text.Op]
	if decode == nil {
		d.unsupported("")
		return
	}
	if text.Guard != nil {
		d.in.guard = d.predicate(*text.Guard)
	}
	earlier := d.err
	d.in.run = decode(d)
	if _, refused := d.err.(*UnsupportedError); len(d.modifiers) > 0 && earlier == nil && !refused { //nolint:errorlint // never wrapped here
		d.err = nil // an unknown modifier is the likelier cause of odd operands
		d.unsupported("with .%s", d.modifiers[0])
	}
	d.emit(d.in)
}

func (d *decoder) emit(in instr) {
	if d.instructions++; d.instructions > MaxInstructions {
		d.malformed("the kernel has more than %d instructions", MaxInstructions)
	}
	d.fn.code = append(d.fn.code, in)
}

func (d *decoder) malformed(format string, args ...any) {
	if d.err == nil {
		d.err = malformed(d.line, format, args...)
	}
}

// unsupported refuses the instruction, and returns an action only for brevity.
func (d *decoder) unsupported(format string, args ...any) action {
	if d.err == nil {
		d.err = &UnsupportedError{mnemonic(d.in.text), d.line, d.program.source(&d.in), fmt.Sprintf(format, args...)}
	}
	return nil
}

// flag takes a modifier, if the instruction has it.
func (d *decoder) flag(name string) bool {
	i := slices.Index(d.modifiers, name)
	if i >= 0 {
		d.modifiers = slices.Delete(d.modifiers, i, i+1)
	}
	return i >= 0
}

// option takes the first modifier that is among the space-separated names, if any.
func (d *decoder) option(names string) string {
	for _, modifier := range d.modifiers {
		if among(modifier, names) {
			d.flag(modifier)
			return modifier
		}
	}
	return ""
}

// choice is option for a modifier that the instruction must have.
func (d *decoder) choice(names string) string {
	name := d.option(names)
	if name == "" {
		all := strings.Fields(names)
		d.unsupported("without one of .%s", strings.Join(all, " ."))
		return all[0]
	}
	return name
}

// dtype takes the next type, which must be among the names.
func (d *decoder) dtype(names string) *dtype { return dtypes[d.choice(names)] }

// has reports whether a modifier that is not yet taken is among the names.
func (d *decoder) has(names string) bool {
	return slices.ContainsFunc(d.modifiers, func(modifier string) bool { return among(modifier, names) })
}

func among(name, names string) bool {
	for candidate := range strings.FieldsSeq(names) {
		if candidate == name {
			return true
		}
	}
	return false
}
