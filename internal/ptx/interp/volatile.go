package interp

import (
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// To the memory model a volatile access is a relaxed atomic, which races with no other. Programs use
// it for two things: for a flag, which needs no more than that, and for data, which still needs a barrier
// or a fence. A strict launch tells the two apart by the code around the access.
//
// A load is of a flag if a fence follows it, or if its value decides a branch. In shared memory that
// branch must also lead back to a load of the same address. A store is of a flag if a fence precedes it.
//
// One plain load counts as a flag's too: the first guess of a compare-and-swap loop, which checks it.
// CUDA's headers build atomics in that way.

// maxSpinInstructions is the length of the longest loop that counts as waiting for a flag.
const maxSpinInstructions = 256

// classifyStrongAccesses sets access.data and access.observes. The registers are still virtual ones.
func (d *decoder) classifyStrongAccesses() {
	code := d.fn.code
	if !slices.ContainsFunc(code, func(in instr) bool { return in.access != nil && in.access.strongInGlobal() || callsCAS(&in) }) {
		return
	}
	writers := make([][]*instr, int(d.registers)+d.fn.preds)
	used := make([]bool, len(writers))
	for pc := range code {
		code[pc].eachRegister(int(d.registers), true, func(r int) { writers[r] = append(writers[r], &code[pc]) })
		code[pc].eachRegister(int(d.registers), false, func(r int) { used[r] = true })
	}
	decides := d.sourcesOf(d.decisive(), writers, func(*instr) bool { return true })
	defer d.markGuesses(writers)
	for pc := range code {
		in, a := &code[pc], code[pc].access
		if a == nil || !a.strongInGlobal() {
			continue
		}
		var isUsed, isDecisive bool
		in.eachRegister(int(d.registers), true, func(r int) { isUsed, isDecisive = isUsed || used[r], isDecisive || decides[r] })
		switch {
		case !a.volatile:
		case a.kind == writes:
			a.data = !nextToFence(code, pc, -1)
		case !nextToFence(code, pc, 1):
			a.data = !isDecisive
			a.dataIfShared = !isDecisive || !spins(code, pc)
		}
		a.dataIfShared = a.dataIfShared || a.data
		a.observes = (isUsed || isDecisive) && !a.data
	}
}

// decisive returns the registers that decide a branch, or may: those that go onto the stack, or into or out of a call.
func (d *decoder) decisive() (registers []int) {
	for pc := range d.fn.code {
		in := &d.fn.code[pc]
		if a := in.access; a != nil && a.kind == writes && d.mayReachStack(in) {
			registers = appendRegisters(registers, in.args[:a.arg])
		} else if op := in.text.Op; in.stops || op == "call" || op == "bar" || op == "barrier" {
			in.eachRegister(int(d.registers), false, func(r int) { registers = append(registers, r) })
		}
	}
	for _, v := range d.fn.results {
		if !v.inFrame {
			registers = append(registers, int(v.slot))
		}
	}
	return registers
}

// mayReachStack reports whether a store may be to a variable of the thread. A kernel that
// is compiled with -G reaches its own through %SP, and other functions also get pointers to them.
func (d *decoder) mayReachStack(store *instr) bool {
	if s := store.access.space; s != genericSpace {
		return s == localSpace || s == paramSpace
	}
	return !d.fn.text.Entry || slices.ContainsFunc(store.text.Operands[0].Elements, func(o syntax.Operand) bool { return o.Name == "%SP" })
}

func appendRegisters(registers []int, operands []operand) []int {
	for _, o := range operands {
		if o.slot >= 0 {
			registers = append(registers, int(o.slot))
		}
	}
	return registers
}

// sourcesOf marks the given registers, and those that they are made from by instructions that through accepts.
func (d *decoder) sourcesOf(todo []int, writers [][]*instr, through func(*instr) bool) []bool {
	found := make([]bool, len(writers))
	for len(todo) > 0 {
		r := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; found[r] {
			continue
		}
		found[r] = true
		for _, in := range writers[r] {
			if through(in) {
				in.eachRegister(int(d.registers), false, func(r int) { todo = append(todo, r) })
			}
		}
	}
	return found
}

// callsCAS reports whether an instruction calls one of the functions that -G leaves around a compare-and-swap.
func callsCAS(in *instr) bool {
	return in.text.Op == "call" && slices.ContainsFunc(in.text.Operands, func(o syntax.Operand) bool { return strings.Contains(o.Name, "tomicCAS") })
}

// markGuesses finds the plain loads whose value a compare-and-swap expects.
func (d *decoder) markGuesses(writers [][]*instr) {
	var expected []int
	code := d.fn.code
	for pc := range code {
		if in := &code[pc]; in.text.Op == "atom" && in.access != nil && slices.Contains(in.text.Modifiers, "cas") {
			count := in.access.arg / 3 // of results, of expected values and of new ones
			expected = appendRegisters(expected, in.args[count:][:count])
		} else if callsCAS(in) && pc >= 2 && code[pc-2].text.Op == "st" { // the last argument but one
			expected = appendRegisters(expected, code[pc-2].args[:1])
		}
	}
	for r, guess := range d.sourcesOf(expected, writers, func(in *instr) bool { return in.flow == flowMove || in.flow == flowBitwise }) {
		for _, in := range writers[r] {
			if a := in.access; guess && a != nil && a.kind == reads && !a.cached {
				a.volatile, a.data = true, false
			}
		}
	}
}

// nextToFence reports whether a fence comes before any other access or a branch, going from pc in the given direction.
func nextToFence(code []instr, pc, step int) bool {
	for pc += step; pc >= 0 && pc < len(code) && !code[pc].stops; pc += step {
		if op := code[pc].text.Op; op == "membar" || op == "fence" {
			return true
		}
		if a := code[pc].access; a != nil && a.space != paramSpace {
			break
		}
	}
	return false
}

// spins reports whether a load can be followed by a branch and then a load of the same address, with nothing
// written in between. With -G, addresses are generic and are worked out again each time, so there it is taken on trust.
func spins(code []instr, load int) bool {
	a := code[load].access
	if a.space != sharedSpace {
		return true
	}
	type state struct {
		pc       int
		branched bool
	}
	base := code[load].args[a.arg]
	todo := []state{{load + 1, false}}
	for i := 0; i < min(len(todo), maxSpinInstructions); i++ { //nolint:intrange // the loop adds to the list
		s := todo[i]
		in := &code[s.pc]
		if b := in.access; b != nil && b.kind == reads && s.branched && in.args[b.arg] == base && b.plus == a.plus {
			return true
		}
		if in.access != nil && in.access.kind != reads || in.flow == flowControl && in.text.Op != "nanosleep" ||
			slices.ContainsFunc(in.args, func(o operand) bool { return o.written && o.slot == base.slot }) {
			continue
		}
		var next []state
		for _, target := range in.targets {
			next = append(next, state{target.pc, true})
		}
		if !in.stops || in.guard != (predicate{}) {
			next = append(next, state{s.pc + 1, s.branched || in.stops})
		}
		for _, n := range next {
			if !slices.Contains(todo, n) {
				todo = append(todo, n)
			}
		}
	}
	return false
}
