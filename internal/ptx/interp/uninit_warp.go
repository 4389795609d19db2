package interp

// This file follows uninitialised values from one lane to another.

func (g *collective) contributeUninit(w *warp, in *instr, m mask, x *laneInputs) {
	if g.members >= 0 {
		w.requireInit(in, w.uninitOf(in.args[g.members], m).uninitLanes, m, "decides which lanes take part")
	}
	var u uninit
	if g.value >= 0 {
		u = w.uninitOf(in.args[g.value], m)
	} else if g.vote >= 0 {
		u.add(*w.uninitPred(in.preds[g.vote]), m)
	}
	x.uninit.add(u.uninitLanes, m)
	x.uninit.bits.assign(&u.bits, m)
}

// complete gives the lanes m their results.
func (g *collective) complete(w *warp, in *instr, m mask, x *laneInputs) {
	switch {
	case !w.hasUninit:
	case g.spread != nil:
		g.spread(w, in, m, x)
	default:
		w.setResults(in, x.spoiled(maskIf(x.uninit.lanes != 0)), m)
	}
	g.finish(w, in, m, x)
}

// spoiled returns a result that is computed from the uninitialised contributions, in the given lanes.
func (x *laneInputs) spoiled(lanes mask) *uninit {
	return wholly(uninitLanes{lanes, lanes, x.uninit.origin})
}

func (mode shuffleMode) spread(w *warp, in *instr, m mask, x *laneInputs) {
	u, b, c := uninit{}, w.arg(in, 2), w.arg(in, 3)
	for lanes := m & maskIf(x.uninit.lanes != 0); lanes != 0; lanes = lanes.rest() {
		lane := lanes.first()
		if source, _ := mode.source(lane, b[lane], c[lane]); x.uninit.lanes.has(source) {
			u.add(uninitLanes{allLanes, maskIf(x.uninit.computed.has(source)), x.uninit.origin}, laneMask(lane))
			u.bits[lane] = x.uninit.bits[source]
		}
	}
	controls := w.uninitSources(in, 2, m)
	u.spoil(controls, m)
	w.setUninit(w.frame, in.args[0].slot, &u, m)
	w.uninitPred(in.preds[0]).set(controls.asComputed(), m)
}

// spreadVote knows that one initialised vote can settle an "any" or an "all", and that a ballot keeps the votes apart.
func spreadVote(mode string) func(w *warp, in *instr, m mask, x *laneInputs) {
	return func(w *warp, in *instr, m mask, x *laneInputs) {
		known := x.lanes &^ x.uninit.lanes
		settled := known == x.lanes || mode == "any" && known&x.votes != 0 || mode == "all" && known&^x.votes != 0
		u := x.spoiled(maskIf(!settled))
		if mode == "ballot" {
			u.bits.fill(uint64(x.uninit.lanes), allLanes)
		}
		w.setResults(in, u, m)
	}
}
