package interp

import (
	"math"
	"slices"
)

const (
	// timeSlice is the number of instructions after which a warp yields.
	timeSlice = 1 << 16
	// maxPolls is the number of repeated reads of one address after which it does so sooner.
	maxPolls = 8
)

// path is a set of lanes that are at the same instruction of the same call.
type path struct {
	frame *frame
	pc    int
	lanes mask

	yielded    bool        // it has had its turn, so the others come first
	waitsAt    *instr      // the barrier or warp operation that holds it, if any
	collective *collective // for a warp operation
	members    mask        // the lanes that the warp operation names
	use        *barrierUse // for a barrier
	barrier    int
}

// warp is 32 threads. It runs one path at a time: the deepest in calls, then the
// lowest in rank, which makes lanes that have diverged reconverge.
type warp struct {
	// The path that is running. The slices are those of the frame and the kernel.
	frame     *frame
	pc        int
	active    mask
	stopRank  int32 // the rank at which to stop and choose a path again
	regs      []vec
	preds     []mask
	constants []vec

	block     *block
	index     int
	tid       [3]vec
	live      mask   // the lanes that have not exited
	paths     []path // all but the running one
	started   bool
	atBarrier bool // it has just arrived at one, which ends its run so that warps go on in order
	carry     mask
	clock     uint64
	stack     stack
	copies    asyncCopies
	tainted   bool // some register holds what a shuffle left undefined

	steps, stepsAtTurn int64
	slice              int64 // the instructions left before it yields
	polls              int
	polledGlobal       bool
	lastPolled         [4]uint64
}

func newWarp(b *block, index int) *warp {
	w := &warp{block: b, index: index, constants: b.launch.kernel.constants}
	for lane := range warpSize {
		for axis, n := range coordsOf(int64(w.thread(lane)), b.shape) {
			w.tid[axis][lane] = uint64(n)
		}
	}
	return w
}

func (w *warp) reset() {
	w.live = 1<<min(w.block.launch.threads-w.thread(0), warpSize) - 1
	w.started, w.tainted, w.carry, w.clock = false, false, 0, 0
	w.stack.taints = w.stack.taints[:0]
	w.steps, w.slice, w.polls, w.polledGlobal, w.lastPolled = 0, timeSlice, 0, false, [4]uint64{}
}

func (w *warp) thread(lane int) int { return w.index*warpSize + lane }

func (w *warp) arg(in *instr, i int) *vec {
	slot := in.args[i].slot
	if slot < 0 {
		return &w.constants[^slot]
	}
	return &w.regs[slot]
}

func (w *warp) pred(p predicate) mask { return w.preds[p.index] ^ p.flip }

func (w *warp) setPred(p predicate, value, m mask) {
	w.preds[p.index] = w.preds[p.index].blend(value, m)
}

func (w *warp) enter(f *frame) { w.frame, w.regs, w.preds = f, f.regs, f.preds }

// run goes on until every lane has exited or waits, or until the warp yields.
func (w *warp) run() (yielded bool) {
	if !w.started { // late, so that a warp can reuse the frame of one that has ended
		w.started = true
		w.park(path{frame: w.newFrame(w.block.launch.kernel.entry, nil, w.live), lanes: w.live})
	}
	for w.atBarrier = false; !yielded && !w.atBarrier && w.choose(); {
		w.runPath()
		if yielded = w.slice <= 0; yielded {
			w.block.polled = w.block.polled || w.polledGlobal
			w.slice, w.polls, w.polledGlobal = timeSlice, 0, false
		}
		if w.active != 0 {
			w.park(path{frame: w.frame, pc: w.pc, lanes: w.active, yielded: yielded})
		}
	}
	return yielded
}

// runPath runs the current path until its lanes change or it reaches another path.
func (w *warp) runPath() {
	code, lanes, l := w.frame.fn.code, w.active.count(), w.block.launch
	budget := w.slice
	if l.StepLimit > 0 {
		if budget = min(budget, l.StepLimit-w.steps); budget <= 0 {
			w.fail(StepLimit, &code[w.pc], w.active.first(), "the warp has run %d instructions", w.steps)
		}
	}
	var steps int64
	for ; steps < budget; steps++ {
		in := &code[w.pc]
		if in.rank >= w.stopRank {
			break
		}
		w.pc++
		if m := w.active & w.pred(in.guard); m != 0 {
			if w.tainted {
				w.spreadTaint(in, m)
			}
			in.run(w, in, m)
		}
	}
	w.steps += steps
	w.slice -= steps
	w.block.worker.executed += steps * int64(lanes)
}

// leave takes lanes off the running path.
func (w *warp) leave(lanes mask) { w.active, w.stopRank = w.active&^lanes, 0 }

// park sets a path aside, joining it to one at the same place.
func (w *warp) park(p path) {
	for i := range w.paths {
		q := &w.paths[i]
		if q.pc == p.pc && q.frame == p.frame && q.waitsAt == nil && p.waitsAt == nil {
			q.lanes, q.yielded = q.lanes|p.lanes, q.yielded || p.yielded
			return
		}
	}
	w.paths = append(w.paths, p)
}

// wake lets the waiting paths among lanes go on, after calling finish for each
// with its frame entered.
func (w *warp) wake(lanes mask, finish func(p path)) {
	current, all := w.frame, w.paths
	w.paths = all[:0] // parking never overtakes the loop
	for _, p := range all {
		if p.lanes&lanes != 0 {
			w.enter(p.frame)
			finish(p)
			p = path{frame: p.frame, pc: p.pc, lanes: p.lanes}
		}
		w.park(p)
	}
	w.enter(current)
}

func (p *path) rank() int32 { return p.frame.fn.code[p.pc].rank }

func (p *path) before(q *path) bool {
	if p.yielded != q.yielded {
		return q.yielded
	}
	if p.frame.depth != q.frame.depth {
		return p.frame.depth > q.frame.depth
	}
	return p.rank() < q.rank()
}

// choose makes the first ready path the running one, if there is one.
func (w *warp) choose() bool {
	best := -1
	for i := range w.paths {
		if p := &w.paths[i]; p.waitsAt == nil && (best < 0 || p.before(&w.paths[best])) {
			best = i
		}
	}
	if best < 0 {
		return false
	}
	chosen := w.paths[best]
	w.paths = slices.Delete(w.paths, best, best+1)
	w.enter(chosen.frame)
	w.pc, w.active, w.stopRank = chosen.pc, chosen.lanes, math.MaxInt32
	for i := range w.paths {
		p := &w.paths[i]
		p.yielded = p.yielded && !chosen.yielded // all have had a turn
		if p.waitsAt == nil && p.frame == chosen.frame && p.rank() > chosen.rank() {
			w.stopRank = min(w.stopRank, p.rank())
		}
	}
	return true
}

// poll notes a read that a spin loop could be made of. It counts if the warp has
// just read the same address.
func (w *warp) poll(addr uint64, global bool) {
	if !slices.Contains(w.lastPolled[:], addr) {
		copy(w.lastPolled[1:], w.lastPolled[:])
		w.lastPolled[0] = addr
		return
	}
	w.polls++
	w.polledGlobal = w.polledGlobal || global
}

// exit ends threads, which may be all that others were waiting for.
func (w *warp) exit(lanes mask) {
	w.deliverCopies(lanes, 0, true)
	w.leave(lanes)
	for f := w.frame; f != nil; f = f.caller {
		w.block.release(f, lanes)
	}
	if w.live &^= lanes; w.live == 0 {
		w.block.running &^= laneMask(w.index)
		w.block.openBarriers()
	} else if len(w.paths) > 0 {
		w.completeCollectives()
		w.arriveIfAllWait()
	}
}
