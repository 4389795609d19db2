package interp

import "math"

// pendingCopy is one lane's cp.async, read from global memory but not yet written.
type pendingCopy struct {
	data         [2]uint64
	offset, size uint32 // in block.shared
	group        uint64
	uninit       uint16 // a bit for each byte
	mark         byte   // for those
}

// asyncCopies holds what each lane of a warp has not waited for, oldest first.
type asyncCopies struct {
	lanes     mask // those that may have some
	pending   [warpSize][]pendingCopy
	committed [warpSize]uint64 // groups so far
}

// maxPendingCopies bounds a thread's copies in flight. Past it, they arrive early.
const maxPendingCopies = 4096

func decodeCopyAsync(d *decoder) action {
	d.choice("async")
	switch d.choice("ca cg commit_group wait_group wait_all mbarrier") {
	case "commit_group":
		d.operands(0, 0)
		return func(w *warp, _ *instr, m mask) {
			for ; m != 0; m = m.rest() {
				w.copies.committed[m.first()]++
			}
		}
	case "wait_group":
		keep := d.literal(d.operands(1, 1)[0], math.MaxInt32)
		return func(w *warp, _ *instr, m mask) { w.deliverCopies(m, keep, false) }
	case "wait_all":
		d.operands(0, 0)
		return func(w *warp, _ *instr, m mask) { w.deliverCopies(m, 0, true) }
	case "mbarrier":
		return decodeCopyArrive(d)
	}
	return decodeCopy(d)
}

// asyncCopy is a cp.async. Its third argument is the number of bytes to read, and
// its predicate says to read none. The rest of the destination gets zeros.
type asyncCopy struct{ to, from *access }

func decodeCopy(d *decoder) action {
	d.choice("shared shared::cta")
	d.choice("global")
	d.cacheHints()
	all := d.operands(3, 4)
	size := d.literal(all[2], 16)
	if size != 4 && size != 8 && size != 16 {
		d.malformed("cp.async copies 4, 8 or 16 bytes, not %d", size)
	}
	c := asyncCopy{
		d.address(all[0], access{space: sharedSpace, kind: writes, size: size}),
		d.address(all[1], access{space: globalSpace, size: size}),
	}
	c.from.copiedTo = c.to
	last := all[len(all)-1]
	if s := d.lookup(last.Name); s.isRegister() && s.decl.Type == "pred" {
		d.read(all[2], u32)
		d.read(last, pred)
	} else {
		d.read(last, u32)
		d.in.preds = append(d.in.preds, predicate{truePredicate, allLanes})
	}
	return c.start
}

func (c asyncCopy) start(w *warp, in *instr, m mask) {
	w.copies.lanes |= m
	for todo := m; todo != 0; {
		p := w.locate(in, c.to, todo)
		todo &^= p.lanes
		races := w.block.races
		if races != nil {
			races.write(w, in, c.to, p, allLanes)
		}
		for lanes := p.lanes; lanes != 0; lanes = lanes.rest() {
			lane := lanes.first()
			if len(w.copies.pending[lane]) >= maxPendingCopies {
				w.deliverCopies(laneMask(lane), 0, true)
			}
			pending := pendingCopy{offset: uint32(p.offsets[lane]), size: uint32(c.to.size), group: w.copies.committed[lane]}
			c.fetch(w, in, lane, &pending)
			w.copies.pending[lane] = append(w.copies.pending[lane], pending)
			if races != nil {
				races.retime(p.offsets[lane], c.to.size, inFlight)
			}
		}
	}
}

func (c asyncCopy) fetch(w *warp, in *instr, lane int, to *pendingCopy) {
	n := uint64(uint32(w.arg(in, 2)[lane]))
	if n > c.from.size {
		w.fail(IllegalInstruction, in, lane, "the source size %d is more than the %d bytes copied", n, c.from.size)
	}
	if n == 0 || w.pred(in.preds[0]).has(lane) {
		return
	}
	addr := w.arg(in, c.from.arg)[lane] + c.from.plus.offset
	if addr%c.from.size != 0 {
		w.findSpan(&span{}, in, c.from, lane, addr) // fails
	}
	for i := uint64(0); i < n; {
		step := min(c.from.size, 8)
		if n-i < step {
			step = 1
		}
		to.data[i/8] |= w.loadScalar(in, lane, addr+i, int(step)) << (i % 8 * 8)
		if w.block.launch.Strict {
			to.watch(w, in, lane, addr, i, step)
		}
		i += step
	}
}

// watch makes the checks of a strict launch, for size bytes that lie skip bytes into the source.
func (c *pendingCopy) watch(w *warp, in *instr, lane int, source, skip, size uint64) {
	s := &w.block.copySource
	s.access, s.lanes = access{space: globalSpace, size: size}, laneMask(lane)
	w.findSpan(&s.span, in, &s.access, lane, source+skip)
	s.offsets[lane] = source + skip - s.base
	w.watchGlobal(in, &s.access, &s.place)
	if w.holdsUninit(&s.place, size) {
		u := w.uninitAt(in, &s.place, 0, int(size))
		whole, _ := uninitBytes(u.bits[lane], int(size))
		c.uninit, c.mark = c.uninit|uint16(whole)<<skip, w.block.markFor(u.uninitLanes, lane)
	}
}

// copySource is one lane's read for a cp.async.
type copySource struct {
	place
	access access
}

// deliverCopies writes the lanes' copies to shared memory: all of them, or those
// of all committed groups but the latest keep.
func (w *warp) deliverCopies(lanes mask, keep uint64, all bool) {
	for lanes &= w.copies.lanes; lanes != 0; lanes = lanes.rest() {
		lane := lanes.first()
		rest := w.copies.pending[lane]
		for ; len(rest) > 0 && (all || rest[0].group+keep < w.copies.committed[lane]); rest = rest[1:] {
			c := &rest[0]
			for i := uint32(0); i < c.size; i += 8 {
				poke(w.block.shared, uint64(c.offset+i), int(min(c.size, 8)), c.data[i/8])
			}
			for i := uint32(0); w.block.launch.Strict && i < c.size; i++ {
				w.block.sharedMarks[c.offset+i] = c.mark * byte(c.uninit>>i&1)
			}
			if races := w.block.races; races != nil {
				races.retime(uint64(c.offset), uint64(c.size), races.now)
			}
		}
		w.copies.pending[lane] = append(w.copies.pending[lane][:0], rest...)
		w.copies.lanes &^= laneMask(lane) & maskIf(len(rest) == 0)
	}
}
