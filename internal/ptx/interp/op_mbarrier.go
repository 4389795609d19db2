package interp

import "github.com/purecuda/purecuda/internal/ptx/syntax"

// mbarrier is the state that an mbarrier object keeps in its eight bytes.
type mbarrier struct{ phase, expected, pending uint64 }

const (
	mbarrierCountBits = 20
	maxMbarrierCount  = 1<<mbarrierCountBits - 1
	mbarrierTag       = 0x2A5A << 41 // tells an initialised object from other bytes
)

func (b mbarrier) bits() uint64 {
	return mbarrierTag | (b.phase<<mbarrierCountBits|b.expected)<<mbarrierCountBits | b.pending
}

func mbarrierOf(x uint64) mbarrier {
	return mbarrier{x >> (2 * mbarrierCountBits) & 1, x >> mbarrierCountBits & maxMbarrierCount, x & maxMbarrierCount}
}

// mbarrierAccess takes the object's address and the modifiers that go with it.
func (d *decoder) mbarrierAccess(o syntax.Operand, kind accessKind, order string) *access {
	a := d.memoryOrder(kind, order)
	a.size, a.space = 8, spaces[d.option(sharedSpaces)]
	d.dtype("b64")
	return d.address(o, a)
}

// eachMbarrier calls visit with the offset of each lane's object in shared memory.
func (w *warp) eachMbarrier(in *instr, a *access, m mask, visit func(lane int, offset uint64), after func(p *place)) {
	for m != 0 {
		p := w.locate(in, a, m)
		if m &^= p.lanes; p.space != sharedSpace {
			w.fail(IllegalAddress, in, p.lanes.first(), "an mbarrier must be in shared memory")
		}
		if races := w.block.races; races != nil && a.kind == reads {
			races.read(w, in, a, p)
		} else if races != nil {
			races.release(w, a, p)
			races.write(w, in, a, p, maskIf(a.strong))
		}
		if w.block.launch.Strict && a.kind == writes {
			w.initialise(p, a.size)
		}
		for lanes := p.lanes; lanes != 0; lanes = lanes.rest() {
			visit(lanes.first(), p.offsets[lanes.first()])
		}
		if after != nil {
			after(p)
		}
	}
}

func (w *warp) loadMbarrier(in *instr, lane int, offset uint64) mbarrier {
	x := peek(w.block.shared, offset, 8)
	if mbarrierOf(x).bits() != x {
		w.fail(IllegalInstruction, in, lane, "the mbarrier is not initialised")
	}
	return mbarrierOf(x)
}

// arrive counts arrivals, and returns the state before them.
func (w *warp) arrive(in *instr, lane int, offset, count uint64, drop bool) mbarrier {
	old := w.loadMbarrier(in, lane, offset)
	if count > old.pending {
		w.fail(IllegalInstruction, in, lane, "%d arrivals at an mbarrier that waits for %d", count, old.pending)
	}
	b := mbarrier{old.phase, old.expected - count*boolBit(drop), old.pending - count}
	if b.pending == 0 {
		b.phase, b.pending = b.phase^1, b.expected
	}
	poke(w.block.shared, offset, 8, b.bits())
	return old
}

func decodeMbarrier(d *decoder) action {
	switch op := d.choice("init inval arrive arrive_drop test_wait try_wait pending_count"); op {
	case "init":
		return decodeMbarrierInit(d)
	case "inval":
		a := d.mbarrierAccess(d.operands(1, 1)[0], writes, "relaxed")
		return func(w *warp, in *instr, m mask) {
			w.eachMbarrier(in, a, m, func(_ int, offset uint64) { poke(w.block.shared, offset, 8, poisonWord) }, nil)
		}
	case "arrive", "arrive_drop":
		return decodeMbarrierArrive(d, op == "arrive_drop")
	case "pending_count":
		d.bind(u32, d.dtype("b64"))
		return unary(func(state uint64) uint64 { return mbarrierOf(state).pending })
	}
	return decodeMbarrierWait(d)
}

func decodeMbarrierInit(d *decoder) action {
	all := d.operands(2, 2)
	d.read(all[1], u32)
	a := d.mbarrierAccess(all[0], writes, "relaxed")
	a.strong = false
	return func(w *warp, in *instr, m mask) {
		w.eachMbarrier(in, a, m, func(lane int, offset uint64) {
			count := uint64(uint32(w.arg(in, 0)[lane]))
			if count > maxMbarrierCount {
				w.fail(IllegalInstruction, in, lane, "an mbarrier's count of %d is more than %d", count, maxMbarrierCount)
			}
			poke(w.block.shared, offset, 8, mbarrier{expected: count, pending: count}.bits())
		}, nil)
	}
}

func decodeMbarrierArrive(d *decoder, drop bool) action {
	d.flag("noComplete")
	all := d.operands(2, 3)
	d.write(all[0], b64)
	if len(all) == 3 {
		d.read(all[2], u32)
	} else {
		d.in.args = append(d.in.args, d.constant(1))
	}
	a := d.mbarrierAccess(all[1], updates, "release")
	return func(w *warp, in *instr, m mask) {
		w.eachMbarrier(in, a, m, func(lane int, offset uint64) {
			w.arg(in, 0)[lane] = w.arrive(in, lane, offset, uint64(uint32(w.arg(in, 1)[lane])), drop).bits()
		}, nil)
	}
}

func decodeMbarrierWait(d *decoder) action {
	parity, all := d.flag("parity"), d.operands(3, 4)
	d.write(all[0], pred)
	for _, o := range all[2:] { // the phase, and perhaps a time limit
		d.read(o, u32)
	}
	a := d.mbarrierAccess(all[1], reads, "acquire")
	return func(w *warp, in *instr, m mask) {
		var done mask
		w.eachMbarrier(in, a, m, func(lane int, offset uint64) {
			phase := w.arg(in, 0)[lane]
			if !parity {
				phase = mbarrierOf(phase).phase
			}
			done |= laneMask(lane) & maskIf(w.loadMbarrier(in, lane, offset).phase != phase&1)
		}, func(p *place) { w.observe(p, p.lanes&done, p.lanes&^done != 0) })
		w.setPred(in.preds[0], done, m)
	}
}

// decodeCopyArrive decodes cp.async.mbarrier.arrive. The copies arrive at once,
// but other threads are ordered after them only through the mbarrier.
func decodeCopyArrive(d *decoder) action {
	d.choice("arrive")
	count := boolBit(d.flag("noinc"))
	a := d.mbarrierAccess(d.operands(1, 1)[0], updates, "release")
	return func(w *warp, in *instr, m mask) {
		w.deliverCopies(m, 0, true)
		w.eachMbarrier(in, a, m, func(lane int, offset uint64) { w.arrive(in, lane, offset, count, false) }, nil)
	}
}
