package interp

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// collective is a warp-wide operation, such as a shuffle. The lanes that its mask
// names wait for each other, contribute a value or a vote, and each take a result.
// As on Volta and later, they may come from different instructions, if those have
// the same name and mask.
type collective struct {
	name        string
	value, vote int // the argument and the predicate that a lane contributes, or -1
	members     int // the argument that holds the mask, or -1 for the active lanes
	finish      func(w *warp, in *instr, m mask, x *laneInputs)
}

// laneInputs is what the lanes of a collective have contributed.
type laneInputs struct {
	lanes  mask
	votes  mask
	values vec
	taint  taint
}

// bindCollective binds the mask, if one is given, and returns the collective's action.
func (d *decoder) bindCollective(g *collective, members []syntax.Operand) action {
	g.name, g.members = mnemonic(d.in.text), -1
	for _, o := range members {
		g.members = len(d.in.args)
		d.read(o, b32)
	}
	return g.run
}

func (g *collective) run(w *warp, in *instr, m mask) {
	for todo := m; todo != 0; {
		members, lanes := m, m
		if g.members >= 0 {
			masks := w.arg(in, g.members)
			if members = mask(masks[todo.first()]); in.args[g.members].slot >= 0 {
				lanes = masks.equal(uint64(members), b32.ones, todo)
			}
		}
		todo &^= lanes
		if outside := lanes &^ members; outside != 0 && w.block.launch.Strict {
			w.fail(BadMask, in, outside.first(), "lane %d runs %s but is not in its mask 0x%08x", outside.first(), g.name, members)
		}
		if members |= lanes; members&w.live == lanes {
			x := w.newLaneInputs(lanes)
			g.contribute(w, in, lanes, x)
			g.finish(w, in, lanes, x)
			continue
		}
		w.leave(lanes)
		w.park(path{frame: w.frame, pc: w.pc, lanes: lanes, waitsAt: in, collective: g, members: members})
		w.completeCollectives()
	}
}

func (w *warp) newLaneInputs(lanes mask) *laneInputs {
	if w.block.races != nil {
		w.block.races.syncLanes(w, lanes)
	}
	x := &w.block.laneInputs
	x.lanes, x.votes, x.taint = lanes, 0, taint{}
	return x
}

func (g *collective) contribute(w *warp, in *instr, m mask, x *laneInputs) {
	if g.value >= 0 {
		x.values.assign(w.arg(in, g.value), m)
		x.taint.add(w.frame.taintOf(in.args[g.value]), m)
	}
	if g.vote >= 0 {
		x.votes |= w.pred(in.preds[g.vote]) & m
	}
}

// arrived returns the lanes that wait for the same collective as p.
func (w *warp) arrived(p path) (lanes mask) {
	for _, q := range w.paths {
		if q.collective != nil && q.members == p.members && q.collective.name == p.collective.name {
			lanes |= q.lanes
		}
	}
	return lanes
}

// completeCollectives runs each collective that no lane is missing from any more.
func (w *warp) completeCollectives() {
	for i := 0; i < len(w.paths); i++ {
		p := w.paths[i]
		if p.collective == nil || w.arrived(p) != p.members&w.live {
			continue
		}
		x, current := w.newLaneInputs(p.members&w.live), w.frame
		for _, q := range w.paths {
			if q.lanes&x.lanes != 0 {
				w.enter(q.frame)
				q.collective.contribute(w, q.waitsAt, q.lanes, x)
			}
		}
		w.enter(current)
		w.wake(x.lanes, func(q path) { q.collective.finish(w, q.waitsAt, q.lanes, x) })
		i = -1
	}
}

func (w *warp) collectiveFault(p path) *Fault {
	missing := p.members & w.live &^ w.arrived(p)
	detail := fmt.Sprintf("%s has mask 0x%08x, but lanes 0x%08x never run it with that mask", p.collective.name, p.members, missing)
	return w.newFault(BadMask, p.waitsAt, p.lanes.first(), "%s; %s", detail, w.describeWait(missing))
}
