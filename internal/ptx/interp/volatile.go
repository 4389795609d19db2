package interp

import "slices"

// To the memory model a volatile access is a relaxed atomic, which races with no other. Programs use
// it for two things: for a flag, which needs no more than that, and for data, which still needs a barrier
// or a fence. A strict launch tells the two apart by the code around the access.
//
// A load is of a flag if a fence follows it, or if its value decides a branch. In shared memory that
// branch must also lead back to a load of the same address. A store is of a flag if a fence precedes it.

// maxSpinInstructions is the length of the longest loop that counts as waiting for a flag.
const maxSpinInstructions = 256

// classifyStrongAccesses sets access.data and access.observes. The registers are still virtual ones.
func (d *decoder) classifyStrongAccesses() {
	code := d.fn.code
	if !slices.ContainsFunc(code, func(in instr) bool { return in.access != nil && in.access.strongInGlobal() }) {
		return
	}
	used, decides := d.uses()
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
		a.observes = isUsed && !a.data
	}
}

// uses says of each register and predicate whether it is read, and whether it may decide a branch.
// What goes into a call or onto the stack may.
func (d *decoder) uses() (used, decides []bool) {
	first, code := int(d.registers), d.fn.code
	used, decides = make([]bool, first+d.fn.preds), make([]bool, first+d.fn.preds)
	writers := make([][]*instr, len(used))
	var todo []int
	note := func(r int) {
		if !decides[r] {
			decides[r], todo = true, append(todo, r)
		}
	}
	for pc := range code {
		in := &code[pc]
		in.eachRegister(first, true, func(r int) { writers[r] = append(writers[r], in) })
		in.eachRegister(first, false, func(r int) { used[r] = true })
		if a := in.access; a != nil && a.kind == writes && a.space != globalSpace && a.space != sharedSpace {
			for _, arg := range in.args[:a.arg] {
				if arg.slot >= 0 {
					note(int(arg.slot))
				}
			}
		} else if in.stops || in.text.Op == "call" || in.text.Op == "bar" || in.text.Op == "barrier" {
			in.eachRegister(first, false, note)
		}
	}
	for _, v := range d.fn.results {
		if !v.inFrame {
			used[v.slot] = true
			note(int(v.slot))
		}
	}
	for i := 0; i < len(todo); i++ { //nolint:intrange // note adds to the list
		for _, in := range writers[todo[i]] {
			in.eachRegister(first, false, note)
		}
	}
	return used, decides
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
	for i := 0; i < min(len(todo), maxSpinInstructions); i++ {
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
