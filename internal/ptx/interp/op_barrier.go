package interp

import (
	"slices"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

const barrierCount = 16

// barrier is one of a block's named barriers. As in the hardware, it counts warps:
// one arrives when all its lanes that have not exited wait there.
type barrier struct {
	waiting  mask // of warps
	arrivals int  // warps, including those that went on without waiting
	threads  int  // to wait for, or 0 for all that have not exited
	yes, no  int  // votes, for bar.red
	known    clock
}

// barrierUse is a bar or barrier instruction. Its last two arguments are the
// barrier's number and its count of threads.
type barrierUse struct {
	aligned bool // the whole warp must run this very instruction
	arrive  bool // it does not wait for other warps
	reduce  string
}

func decodeBarrier(d *decoder) action {
	if d.is("bar") && d.flag("warp") {
		return decodeWarpSync(d)
	}
	d.flag("cta")
	mode := d.choice("sync arrive red")
	use := &barrierUse{aligned: d.is("bar") || d.flag("aligned"), arrive: mode == "arrive"}
	var all []syntax.Operand
	if mode == "red" {
		all = d.operands(3, 4)
		d.read(all[len(all)-1], pred)
		use.reduce = d.choice("popc and or")
		d.write(all[0], d.dtype(map[string]string{"popc": "u32", "and": "pred", "or": "pred"}[use.reduce]))
		all = all[1 : len(all)-1]
	} else {
		all = d.operands(1+int(boolBit(use.arrive)), 2)
	}
	for _, o := range all {
		d.read(o, u32)
	}
	if len(all) == 1 {
		d.in.args = append(d.in.args, d.constant(0))
	}
	return use.run
}

func (use *barrierUse) run(w *warp, in *instr, m mask) {
	lane := m.first()
	id, threads := uint32(w.arg(in, len(in.args)-2)[lane]), uint32(w.arg(in, len(in.args)-1)[lane])
	if id >= barrierCount || threads%warpSize != 0 || threads > MaxBlockThreads {
		w.fail(IllegalInstruction, in, lane, "barrier %d for %d threads: want a number below %d and a multiple of %d threads",
			id, threads, barrierCount, warpSize)
	}
	b := &w.block.barriers[id]
	if b.arrivals > 0 && b.threads != int(threads) && w.block.launch.Strict {
		w.fail(Deadlock, in, lane, "barrier %d is for %d threads here and for %d in another warp (0 means all)", id, threads, b.threads)
	}
	if b.threads = int(threads); use.reduce != "" {
		yes := w.pred(in.preds[0])
		b.yes, b.no = b.yes+(m&yes).count(), b.no+(m&^yes).count()
	}
	w.leave(m)
	w.park(path{frame: w.frame, pc: w.pc, lanes: m, waitsAt: in, use: use, barrier: int(id)})
	w.arriveIfAllWait()
}

// arriveIfAllWait makes the warp arrive at a barrier if all its lanes wait there.
func (w *warp) arriveIfAllWait() {
	first, waiting := w.paths[0], mask(0)
	for _, p := range w.paths {
		if p.use == nil || p.barrier != first.barrier {
			return
		}
		waiting |= p.lanes
	}
	if waiting != w.live {
		return
	}
	if w.block.launch.Strict {
		w.checkAligned()
	}
	b := &w.block.barriers[first.barrier]
	b.arrivals++
	w.atBarrier = true
	if races := w.block.races; races != nil && b.threads != 0 {
		races.syncLanes(w, w.live)
		b.known = races.publish(b.known, w, w.live)
	}
	if first.use.arrive {
		w.wake(w.live, func(path) {})
	} else {
		b.waiting |= laneMask(w.index)
	}
	w.block.open(b)
}

// checkAligned fails if the lanes of a warp wait at different
// __syncthreads, so that some have skipped one that the others wait at.
func (w *warp) checkAligned() {
	earliest := slices.MinFunc(w.paths, func(p, q path) int { return p.waitsAt.text.Line - q.waitsAt.text.Line })
	for _, p := range w.paths {
		if p.waitsAt != earliest.waitsAt && (p.use.aligned || earliest.use.aligned) {
			w.frame = earliest.frame
			w.fail(Deadlock, earliest.waitsAt, earliest.lanes.first(),
				"only part of the warp reaches this barrier; %s", w.describeWait(p.lanes))
		}
	}
}

// openBarriers opens the barriers that waited only for a warp that has exited.
func (b *block) openBarriers() {
	for i := range b.barriers {
		if b.barriers[i].waiting != 0 {
			b.open(&b.barriers[i])
		}
	}
}

// open wakes the warps at a barrier if it is complete.
func (b *block) open(bar *barrier) {
	everyone := bar.waiting == b.running
	if bar.threads == 0 && !everyone || bar.arrivals*warpSize < bar.threads {
		return
	}
	if b.races != nil && everyone {
		b.races.syncBlock()
	}
	for m := bar.waiting; m != 0; m = m.rest() {
		w := b.warps[m.first()]
		if b.races != nil && !everyone {
			b.races.mergeClock(w, bar.known)
		}
		w.wake(w.live, func(p path) { bar.writeResult(w, p) })
	}
	*bar = barrier{}
}

func (bar *barrier) writeResult(w *warp, p path) {
	switch p.use.reduce {
	case "popc":
		w.arg(p.waitsAt, 0).fill(uint64(bar.yes), p.lanes)
	case "and":
		w.setPred(p.waitsAt.preds[1], maskIf(bar.no == 0), p.lanes)
	case "or":
		w.setPred(p.waitsAt.preds[1], maskIf(bar.yes > 0), p.lanes)
	}
}

func (w *warp) barrierFault(p path) *Fault {
	b := w.block
	bar := &b.barriers[p.barrier]
	for m := b.running &^ bar.waiting; m != 0; m = m.rest() {
		other := b.warps[m.first()]
		for _, q := range other.paths {
			if q.barrier != p.barrier {
				return w.newFault(Deadlock, p.waitsAt, p.lanes.first(), "barrier %d can never complete: %s, on barrier %d",
					p.barrier, other.describeWait(q.lanes), q.barrier)
			}
		}
	}
	return w.newFault(Deadlock, p.waitsAt, p.lanes.first(), "barrier %d can never complete: it is for %d threads, %d have arrived and the rest have exited",
		p.barrier, bar.threads, bar.arrivals*warpSize)
}
