package interp

import "slices"

// Counts is what some instructions did, summed over the times that a warp ran them.
type Counts struct {
	Instructions, Lanes                         int64
	GlobalRequests, GlobalSectors, IdealSectors int64
	SharedRequests, BankConflicts               int64
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Instructions += other.Instructions
	c.Lanes += other.Lanes
	c.GlobalRequests += other.GlobalRequests
	c.GlobalSectors += other.GlobalSectors
	c.IdealSectors += other.IdealSectors
	c.SharedRequests += other.SharedRequests
	c.BankConflicts += other.BankConflicts
}

// Profile has the counts of each line that ran. Code without line information is under its line of the PTX, in the file "".
type Profile map[SourceLine]Counts

// tally is one worker's counts for an instruction.
type tally struct {
	Counts
	line  SourceLine
	own   bool // see sourceLine
	moves bool // it reads or writes the memory at its address
}

// tallies is a worker's part of a Profile.
type tallies map[*instr]*tally

func (k *worker) tallyOf(fn *function, pc int) *tally {
	in := &fn.code[pc]
	t := k.tallies[in]
	if t != nil {
		return t
	}
	t = &tally{moves: in.access != nil && among(in.text.Op, "ld ldu st atom red cp") && !slices.Contains(in.text.Modifiers, "const")}
	// An instruction that its compiler gave no line goes with the code just before it.
	const farthest = 256
	for at := pc; at >= max(pc-farthest, 0) && t.line.Line == 0; at-- {
		t.line, t.own = k.kernel.program.sourceLine(fn.code[at].text)
	}
	if t.line.Line == 0 {
		t.line, t.own = SourceLine{Line: in.text.Line}, true
	}
	if k.tallies == nil {
		k.tallies = tallies{}
	}
	k.tallies[in] = t
	return t
}

// count adds to the profile an instruction that is about to run in the lanes m, which may be none.
func (w *warp) count(in *instr, m mask) {
	t := w.block.worker.tallyOf(w.frame.fn, w.pc-1)
	moves := t.moves
	for f := w.frame; !t.own && f.call != nil; f = f.caller { // a library's function counts for its caller
		t = w.block.worker.tallyOf(f.caller.fn, f.returnPC-1)
	}
	if lanes := m; !in.isStep {
		if in.stops { // a lane that does not jump has taken part too
			lanes = w.active
		}
		t.Instructions += int64(boolBit(lanes != 0))
		t.Lanes += int64(lanes.count())
	}
	if !moves || m == 0 {
		return
	}
	if to := in.access.copiedTo; to != nil {
		w.countAccess(&t.Counts, in, to, m)
		m &^= w.arg(in, 2).equal(0, u32.ones, m) | w.pred(in.preds[0]) // they fill in zeros
	}
	w.countAccess(&t.Counts, in, in.access, m)
}

func (w *warp) countAccess(c *Counts, in *instr, a *access, m mask) {
	global, shared := request{size: a.size, kind: a.kind}, request{size: a.size, kind: a.kind}
	for ; m != 0; m = m.rest() {
		lane, space := m.first(), a.space
		addr := a.addressOf(w, in, lane)
		if space == genericSpace {
			space = spaceOf(addr)
			addr -= space.window()
		}
		switch space {
		case globalSpace:
			global.add(lane, addr)
		case sharedSpace:
			v, index := w.block.sharedVariable(addr)
			shared.add(lane, uint64(v.start)+addr-uint64(index+1)*sharedSpacing)
		default:
		}
	}
	if global.lanes != 0 {
		sectors, ideal := global.sectors()
		c.Add(Counts{GlobalRequests: 1, GlobalSectors: int64(sectors), IdealSectors: int64(ideal)})
	}
	if shared.lanes != 0 {
		c.Add(Counts{SharedRequests: 1, BankConflicts: int64(shared.bankConflicts())})
	}
}

// report adds the worker's counts to the launch's.
func (all tallies) report(l *launch) {
	if len(all) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range all {
		if t.Counts != (Counts{}) {
			t.Add(l.Profile[t.line])
			l.Profile[t.line] = t.Counts
		}
	}
}
