package interp

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// meeting is a warp operation. The lanes that its mask names wait for each other,
// pool a value or a vote, and each take a result. As on Volta and later, they may
// come from different instructions, if those have the same name and mask.
type meeting struct {
	name        string
	value, vote int // the argument and the predicate that a lane brings, or -1
	members     int // the argument that holds the mask, or -1 for the active lanes
	finish      func(w *warp, in *instr, m mask, x *exchange)
}

// exchange is what the lanes of a meeting have brought.
type exchange struct {
	lanes  mask
	votes  mask
	values vec
	taint  taint
}

// meet binds the mask, if one is given, and returns the meeting's action.
func (d *decoder) meet(g *meeting, members []syntax.Operand) action {
	g.name, g.members = mnemonic(d.in.text), -1
	for _, o := range members {
		g.members = len(d.in.args)
		d.read(o, b32)
	}
	return g.run
}

func (g *meeting) run(w *warp, in *instr, m mask) {
	for todo := m; todo != 0; {
		members, lanes := m, m
		if g.members >= 0 {
			masks := w.arg(in, g.members)
			if members = mask(masks[todo.first()]); in.args[g.members].slot >= 0 {
				lanes = masks.equal(uint64(members), b32.ones, todo)
			}
		}
		todo &^= lanes
		if strays := lanes &^ members; strays != 0 && w.block.launch.Strict {
			w.fail(BadMask, in, strays.first(), "lane %d runs %s but is not in its mask 0x%08x", strays.first(), g.name, members)
		}
		if members |= lanes; members&w.live == lanes {
			x := w.newExchange(lanes)
			g.bring(w, in, lanes, x)
			g.finish(w, in, lanes, x)
			continue
		}
		w.leave(lanes)
		w.park(path{frame: w.frame, pc: w.pc, lanes: lanes, waitsAt: in, meeting: g, members: members})
		w.completeMeetings()
	}
}

func (w *warp) newExchange(lanes mask) *exchange {
	if w.block.races != nil {
		w.block.races.syncLanes(w, lanes)
	}
	x := &w.block.exchange
	x.lanes, x.votes, x.taint = lanes, 0, taint{}
	return x
}

func (g *meeting) bring(w *warp, in *instr, m mask, x *exchange) {
	if g.value >= 0 {
		x.values.assign(w.arg(in, g.value), m)
		x.taint.add(w.frame.taintOf(in.args[g.value]), m)
	}
	if g.vote >= 0 {
		x.votes |= w.pred(in.preds[g.vote]) & m
	}
}

// arrived returns the lanes that wait for the same meeting as p.
func (w *warp) arrived(p path) (lanes mask) {
	for _, q := range w.paths {
		if q.meeting != nil && q.members == p.members && q.meeting.name == p.meeting.name {
			lanes |= q.lanes
		}
	}
	return lanes
}

// completeMeetings holds each meeting that no lane is missing from any more.
func (w *warp) completeMeetings() {
	for i := 0; i < len(w.paths); i++ {
		p := w.paths[i]
		if p.meeting == nil || w.arrived(p) != p.members&w.live {
			continue
		}
		x, current := w.newExchange(p.members&w.live), w.frame
		for _, q := range w.paths {
			if q.lanes&x.lanes != 0 {
				w.enter(q.frame)
				q.meeting.bring(w, q.waitsAt, q.lanes, x)
			}
		}
		w.enter(current)
		w.wake(x.lanes, func(q path) { q.meeting.finish(w, q.waitsAt, q.lanes, x) })
		i = -1
	}
}

func (w *warp) meetingFault(p path) *Fault {
	missing := p.members & w.live &^ w.arrived(p)
	detail := fmt.Sprintf("%s has mask 0x%08x, but lanes 0x%08x never run it with that mask", p.meeting.name, p.members, missing)
	return w.newFault(BadMask, p.waitsAt, p.lanes.first(), "%s; %s", detail, w.whereabouts(missing))
}
