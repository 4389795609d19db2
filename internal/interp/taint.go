package interp

import "slices"

// A shuffle from a lane that takes no part gives an undefined value. Correct code
// does that and then discards the value, so it is a fault only when the value
// reaches global or shared memory. Until then it is followed through registers.

// taint marks the lanes of a register that hold such a value.
type taint struct {
	lanes   mask
	shuffle *instr
}

func (t *taint) add(other taint, lanes mask) {
	if other.lanes&lanes != 0 {
		t.lanes, t.shuffle = t.lanes|other.lanes&lanes, other.shuffle
	}
}

func (f *frame) taintOf(o operand) taint {
	if o.slot < 0 || len(f.taints) == 0 {
		return taint{}
	}
	return f.taints[o.slot]
}

func (w *warp) setTaint(o operand, t taint, m mask) {
	f := w.frame
	if len(f.taints) == 0 {
		if t.lanes&m == 0 {
			return
		}
		f.taints = slices.Grow(f.taints, len(f.regs))[:len(f.regs)]
		clear(f.taints)
		w.tainted = true
	}
	f.taints[o.slot].lanes &^= m
	f.taints[o.slot].add(t, m)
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
	if in.text.Op == "shfl" { // it moves taint between lanes itself
		return
	}
	t := w.taintOfSources(in, m)
	for _, arg := range in.args {
		if arg.written {
			w.setTaint(arg, t, m)
		}
	}
}

// checkTaint fails if an instruction is about to write an undefined value to p.
func (w *warp) checkTaint(in *instr, p *place) {
	if t := w.taintOfSources(in, p.lanes); t.lanes != 0 && p.space != localSpace {
		w.fail(BadMask, t.shuffle, t.lanes.first(),
			"the shuffle read a lane that is outside its mask or has exited, and the undefined result is stored at %s",
			w.block.launch.kernel.program.where(in))
	}
}
