package interp

// A strict launch follows uninitialised values bit by bit. Moving them is fine, as
// a copy of a struct moves its padding. They are a fault where they decide a branch
// or an address, and where a result that was computed from them is stored.
//
// This file has the state of registers, uninit_flow.go says how instructions change
// it, and uninit_memory.go how loads and stores do. uninit_fault.go reports.

// uninitLanes says where a register or a predicate has uninitialised bits.
type uninitLanes struct {
	lanes    mask
	computed mask    // those in which the bits are the result of arithmetic, not a copy
	origin   *origin // of one of the lanes; nil for a register that nothing wrote
}

func (u *uninitLanes) add(other uninitLanes, m mask) {
	if m &= other.lanes; m != 0 {
		u.lanes, u.computed, u.origin = u.lanes|m, u.computed|other.computed&m, other.origin
	}
}

func (u *uninitLanes) set(other uninitLanes, m mask) {
	u.lanes, u.computed = u.lanes&^m, u.computed&^m
	u.add(other, m)
}

// asComputed returns the state of a result that is computed from u.
func (u uninitLanes) asComputed() uninitLanes { return uninitLanes{u.lanes, u.lanes, u.origin} }

// uninit is the uninitialised bits of a value in each lane.
type uninit struct {
	uninitLanes
	bits vec // zero outside the lanes
}

// findLanes sets the lanes from the bits.
func (u *uninit) findLanes() {
	u.lanes = ^u.bits.equal(0, u64.ones, allLanes)
	u.computed &= u.lanes
}

// wholly returns a value that has no initialised bit in the given lanes.
func wholly(lanes uninitLanes) *uninit {
	u := &uninit{uninitLanes: lanes}
	u.bits.fill(u64.ones, lanes.lanes)
	return u
}

// origin is a read that found uninitialised memory.
type origin struct {
	stack  []*instr
	memory string
	offset uint64
	addr   uint64 // for global memory
}

// uninitOf returns the uninitialised bits of an operand of the current frame in the lanes m.
func (w *warp) uninitOf(o operand, m mask) uninit { return w.frame.uninitOf(o, m) }

func (f *frame) uninitOf(o operand, m mask) (u uninit) {
	if o.slot < 0 || f.uninit[o.slot].lanes&m == 0 {
		return u
	}
	u.add(f.uninit[o.slot], m)
	for m, ones := u.lanes, o.ones(); m != 0; m = m.rest() {
		u.bits[m.first()] = f.uninitBits[o.slot][m.first()] & ones
	}
	u.findLanes()
	return u
}

func (w *warp) setUninit(f *frame, slot int32, u *uninit, m mask) {
	if f.uninit[slot].set(u.uninitLanes, m); u.lanes&m == 0 {
		return
	}
	if f.uninitBits == nil {
		f.uninitBits = make([]vec, len(f.regs))
	}
	f.uninitBits[slot].assign(&u.bits, m)
	w.hasUninit, w.tracking = true, true
}

// uninitPred returns the state of a predicate of the current frame.
func (w *warp) uninitPred(p predicate) *uninitLanes {
	return &w.frame.uninit[len(w.frame.regs)+int(p.index)]
}

// setResults gives every register and predicate that an instruction writes the same state.
func (w *warp) setResults(in *instr, u *uninit, m mask) {
	for _, arg := range in.args {
		if arg.written {
			w.setUninit(w.frame, arg.slot, u, m)
		}
	}
	for i, p := range in.preds {
		if in.writesPred(i) {
			w.uninitPred(p).set(u.uninitLanes, m)
		}
	}
}

var initialised uninit

// spreadUninit checks an instruction that is about to run in the lanes m, and works out the state of its results.
func (w *warp) spreadUninit(in *instr, m mask) {
	w.requireInit(in, *w.uninitPred(in.guard), w.active, "decides a branch")
	var found mask
	for _, arg := range in.args {
		if arg.written || arg.slot < 0 || w.frame.uninit[arg.slot].lanes&m == 0 {
			continue
		}
		if found |= w.frame.uninit[arg.slot].lanes; arg.isAddress {
			w.requireInit(in, w.uninitOf(arg, m).uninitLanes, m, "decides an address")
		}
	}
	for i, p := range in.preds {
		if !in.writesPred(i) {
			found |= w.uninitPred(p).lanes
		}
	}
	switch {
	case found&m == 0 && in.flow != flowCarry:
		w.setResults(in, &initialised, m)
	case in.spread != nil:
		in.spread(w, in, m)
	default:
		in.flow.apply(w, in, m)
	}
}

// requireInit notes a fault if u has one of the lanes m.
func (w *warp) requireInit(in *instr, u uninitLanes, m mask, use string) {
	if u.lanes&m != 0 {
		w.uninitFault(in, (u.lanes & m).first(), u.origin, use)
	}
}

// resetUninit sets the state of a new frame's registers.
func (w *warp) resetUninit(f *frame) {
	if f.uninit == nil {
		f.uninit = make([]uninitLanes, len(f.regs)+len(f.preds))
	}
	clear(f.uninit)
	for _, slot := range f.fn.readBeforeWritten() {
		if unwritten := (uninitLanes{lanes: allLanes}); slot < len(f.regs) {
			w.setUninit(f, int32(slot), wholly(unwritten), allLanes)
		} else {
			f.uninit[slot], w.hasUninit, w.tracking = unwritten, true, true
		}
	}
}
