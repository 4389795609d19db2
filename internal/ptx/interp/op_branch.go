package interp

func decodeBranch(d *decoder) action {
	d.flag("uni")
	target := d.label(d.operands(1, 1)[0].Name)
	d.in.targets, d.in.stops = []*label{target}, true
	return func(w *warp, _ *instr, m mask) { w.jump(target.pc, m) }
}

func (w *warp) jump(pc int, lanes mask) {
	if pc < w.pc && w.polls >= maxPolls { // going round a spin loop
		w.slice, w.stopRank = 0, 0
	}
	if lanes == w.active {
		w.pc = pc
		return
	}
	w.leave(lanes)
	w.park(path{frame: w.frame, pc: pc, lanes: lanes, yielded: w.slice <= 0})
}

func decodeIndexedBranch(d *decoder) action {
	d.choice("idx")
	d.flag("uni")
	all := d.operands(2, 2)
	d.read(all[0], u32)
	table := d.lookup(all[1].Name)
	if table == nil || table.targets == nil {
		d.malformed("%q is not a list of branch targets", all[1].Name)
		return nil
	}
	if d.instructions += len(table.targets.Names); d.instructions > MaxInstructions {
		return nil // emit reports it
	}
	for _, name := range table.targets.Names {
		d.in.targets = append(d.in.targets, d.label(name))
	}
	d.in.stops = true
	return func(w *warp, in *instr, m mask) {
		for indices := w.arg(in, 0); m != 0; {
			index := uint64(uint32(indices[m.first()]))
			if index >= uint64(len(in.targets)) {
				w.fail(IllegalInstruction, in, m.first(), "index %d into a table of %d branch targets", index, len(in.targets))
			}
			lanes := indices.equal(index, u32.ones, m)
			w.jump(in.targets[index].pc, lanes)
			m &^= lanes
		}
	}
}

func decodeExit(d *decoder) action {
	d.operands(0, 0)
	d.in.stops = true
	return func(w *warp, _ *instr, m mask) { w.exit(m) }
}

func decodeTrap(d *decoder) action {
	d.operands(0, 0)
	d.in.stops = true
	return func(w *warp, in *instr, m mask) { w.fail(Trap, in, m.first(), "the thread ran %s", in.text.Op) }
}

func decodeNanosleep(d *decoder) action {
	d.read(d.operands(1, 1)[0], d.dtype("u32"))
	return func(w *warp, in *instr, m mask) {
		w.clock += uint64(uint32(w.arg(in, 0)[m.first()]))
		w.polls++
	}
}
