package interp

import "slices"

// A shuffle from a lane that takes no part gives an undefined value. Correct code
// does that and then discards the value, so it is a fault only when the value
// reaches global or shared memory. Until then it is followed through registers
// and through the stack, which is where -G keeps every variable.

// taint marks the lanes of a register that hold such a value.
type taint struct {
	lanes   mask
	shuffle []*instr // its call stack
}

func (t *taint) add(other taint, lanes mask) {
	if other.lanes&lanes != 0 {
		t.lanes, t.shuffle = t.lanes|other.lanes&lanes, other.shuffle
	}
}

func (t *taint) set(other taint, lanes mask) {
	t.lanes &^= lanes
	t.add(other, lanes)
}

func (f *frame) taintOf(o operand) taint {
	if o.slot < 0 || len(f.taints) == 0 {
		return taint{}
	}
	return f.taints[o.slot]
}

func (w *warp) setTaint(f *frame, slot int32, t taint, m mask) {
	if len(f.taints) == 0 {
		if t.lanes&m == 0 {
			return
		}
		f.taints = slices.Grow(f.taints, len(f.regs))[:len(f.regs)]
		clear(f.taints)
		w.tainted = true
	}
	f.taints[slot].set(t, m)
}

// taintOfSources returns the lanes of m in which in reads an undefined value.
func (w *warp) taintOfSources(in *instr, m mask) (t taint) {
	for i, arg := range in.args {
		if arg.written {
			continue
		}
		if lanes := m; in.text.Op == "selp" && len(in.preds) > 0 {
			t.add(w.frame.taintOf(arg), lanes&(w.pred(in.preds[0])^maskIf(i == 2)))
		} else {
			t.add(w.frame.taintOf(arg), lanes)
		}
	}
	return t
}

// spreadTaint passes taint from the sources of an instruction to its results.
func (w *warp) spreadTaint(in *instr, m mask) {
	if in.text.Op == "shfl" && len(in.preds) > 0 || in.text.Op == "call" { // they move taint themselves
		return
	}
	t := w.taintOfSources(in, m)
	for _, arg := range in.args {
		if arg.written {
			w.setTaint(w.frame, arg.slot, t, m)
		}
	}
}

// checkTaint fails if an instruction is about to write an undefined value to p.
func (w *warp) checkTaint(in *instr, p *place) {
	if t := w.taintOfSources(in, p.lanes); t.lanes != 0 && p.space != localSpace {
		panic(w.faultAt(BadMask, t.shuffle, t.lanes.first(),
			"the shuffle read a lane that is outside its mask or has exited, and the undefined result is stored at "+
				w.block.launch.kernel.program.where(w.callStack(in)...)))
	}
}

// storeTaint passes taint from the registers of a store to the stack.
func (w *warp) storeTaint(in *instr, p *place, count, size int) {
	for i, arg := range in.args[:count] {
		for m := p.lanes; m != 0; m = m.rest() {
			lane := m.first()
			w.stack.setTaint(lane, w.stack.offset(p, lane)+i*size, size, w.frame.taintOf(arg))
		}
	}
}

// loadTaint passes taint from the stack to the registers that a load has filled.
func (w *warp) loadTaint(in *instr, p *place, count, size int) {
	for i, arg := range in.args[:count] {
		for m := p.lanes; m != 0; m = m.rest() {
			lane := m.first()
			w.setTaint(w.frame, arg.slot, w.stack.taintAt(lane, w.stack.offset(p, lane)+i*size), laneMask(lane))
		}
	}
}

// passTaint follows one lane's argument into a call, or its result out of one.
func (w *warp) passTaint(to, from valueRef, size, lane int) {
	for at := 0; at < size; at += taintWordBytes {
		t := w.stack.taintAt(lane, from.offset+at)
		if from.register != nil {
			t = from.frame.taintOf(operand{slot: from.slot})
		}
		if to.register != nil {
			w.setTaint(to.frame, to.slot, t, laneMask(lane))
			return
		}
		w.stack.setTaint(lane, to.offset+at, 1, t)
	}
}

// taintWordBytes is the bytes of the stack that share a taint: the width of a shuffle.
const taintWordBytes = 4

func (s *stack) offset(p *place, lane int) int { return int(p.offsets[lane]) - lane*s.stride }

func (s *stack) taintAt(lane, offset int) (t taint) {
	if word := offset / taintWordBytes; word < len(s.taints) {
		t.add(s.taints[word], laneMask(lane))
	}
	return t
}

func (s *stack) setTaint(lane, offset, size int, t taint) {
	for word := offset / taintWordBytes; word*taintWordBytes < offset+size; word++ {
		if missing := word + 1 - len(s.taints); missing > 0 {
			if !t.lanes.has(lane) {
				return
			}
			s.taints = append(s.taints, make([]taint, missing)...)
		}
		s.taints[word].set(t, laneMask(lane))
	}
}
