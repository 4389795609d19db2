package interp

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// Some instructions are decoded into steps. Those of a tensor-core instruction are a
// wait for the whole warp, plain loads or stores, and work on registers. So its accesses
// get every check that those of an ld or an st do, and nothing else needs to know of them.

// inSteps decodes such an instruction. decode emits the earlier steps and returns the last.
func (d *decoder) inSteps(decode func() action) action {
	end := &label{}
	if guard := d.in.guard; guard != (predicate{}) { // a jump, so that the steps can have guards of their own
		d.step(func() action {
			d.in.guard, d.in.targets, d.in.stops = predicate{guard.index, ^guard.flip}, []*label{end}, true
			return func(w *warp, _ *instr, m mask) { w.jump(end.pc, m) }
		})
		d.in.guard = predicate{}
	}
	last := decode()
	end.pc = len(d.fn.code) + 1
	return last
}

// wholeWarp is inSteps for an instruction that all lanes run together.
func (d *decoder) wholeWarp(decode func() action) action {
	d.choice("sync")
	d.choice("aligned")
	return d.inSteps(func() action {
		d.step(d.waitForWarp)
		return decode()
	})
}

func (d *decoder) waitForWarp() action {
	everyLane := syntax.Operand{Kind: syntax.Immediate, Value: syntax.Constant{Bits: uint64(allLanes)}}
	return d.bindCollective(&collective{value: -1, vote: -1, finish: func(*warp, *instr, mask, *laneInputs) {}}, []syntax.Operand{everyLane})
}

// needAllLanes fails if some lanes have exited, or wait at another such instruction.
func (w *warp) needAllLanes(in *instr, m mask) {
	if m != allLanes {
		w.fail(BadMask, in, m.first(), "%s needs all 32 lanes of the warp at the same instruction, but only lanes 0x%08x run it", mnemonic(in.text), m)
	}
}

// step emits a step of the current instruction, which decode binds.
func (d *decoder) step(decode func() action) {
	whole := d.in
	d.in = instr{text: whole.text, isStep: true}
	d.in.run = decode()
	d.emit(d.in)
	d.in = whole
}

// plainStep emits a step that is an ordinary instruction, run by the given lanes.
func (d *decoder) plainStep(lanes mask, op string, modifiers []string, operands ...syntax.Operand) {
	if d.err != nil {
		return
	}
	whole, rest := d.in, d.modifiers
	d.modifiers = nil
	d.instruction(&syntax.Instruction{Op: op, Modifiers: modifiers, Operands: operands, Line: whole.text.Line, Location: whole.text.Location})
	step := &d.fn.code[len(d.fn.code)-1]
	step.guard, step.isStep = predicate{truePredicate, ^lanes}, true
	d.in, d.modifiers = whole, rest
}

// scratch returns n registers that steps pass values in. All of a function's
// instructions share them, under names that PTX cannot spell.
func (d *decoder) scratch(t *dtype, n int) []syntax.Operand {
	outermost := d.scope
	for outermost.outer != nil {
		outermost = outermost.outer
	}
	all := make([]syntax.Operand, n)
	for i := range all {
		name := fmt.Sprintf("scratch %s %d", t.name, i)
		if all[i].Name = name; outermost.names[name] == nil {
			outermost.names[name] = d.allocate(&syntax.Declaration{Name: name, Space: "reg", Type: t.name, Vector: 1, Count: -1})
		}
	}
	return all
}

func vectorOf(elements []syntax.Operand) syntax.Operand {
	return syntax.Operand{Kind: syntax.Vector, Elements: elements}
}
