package interp

func decodeWarpSync(d *decoder) action {
	d.choice("sync")
	return d.bindCollective(&collective{value: -1, vote: -1, finish: func(*warp, *instr, mask, *laneInputs) {}}, d.operands(1, 1))
}

func decodeActivemask(d *decoder) action {
	d.bind(d.dtype("b32"))
	return func(w *warp, in *instr, m mask) { w.arg(in, 0).fill(uint64(m), m) }
}

type shuffleMode uint8

const (
	shuffleUp shuffleMode = iota
	shuffleDown
	shuffleButterfly
	shuffleIndex
)

var shuffleModes = map[string]shuffleMode{"up": shuffleUp, "down": shuffleDown, "bfly": shuffleButterfly, "idx": shuffleIndex}

func decodeShuffle(d *decoder) action {
	n := 4 + int(boolBit(d.flag("sync")))
	mode, t, all := shuffleModes[d.choice("up down bfly idx")], d.dtype("b32"), d.operands(n, n)
	d.writePair(all[0], t)
	for _, o := range all[1:4] {
		d.read(o, t)
	}
	return d.bindCollective(&collective{value: 1, vote: -1, finish: mode.finish}, all[4:])
}

// source returns the lane to read, given the b and c operands. A lane whose source
// is outside its segment reads itself.
func (mode shuffleMode) source(lane int, b, c uint64) (source int, inRange bool) {
	delta, segment := int(b&31), int(c>>8&31)
	bound := lane&segment | int(c&31)&^segment
	switch mode {
	case shuffleUp:
		source = lane - delta
	case shuffleDown:
		source = lane + delta
	case shuffleButterfly:
		source = lane ^ delta
	default:
		source = lane&segment | delta&^segment
	}
	if mode == shuffleUp && source < bound || mode != shuffleUp && source > bound {
		return lane, false
	}
	return source % warpSize, true
}

func (mode shuffleMode) finish(w *warp, in *instr, m mask, x *laneInputs) {
	out, own, b, c := w.arg(in, 0), w.arg(in, 1), w.arg(in, 2), w.arg(in, 3)
	strict := w.block.launch.Strict
	var valid, undefined, inherited mask
	for lanes := m; lanes != 0; lanes = lanes.rest() {
		lane := lanes.first()
		source, inRange := mode.source(lane, b[lane], c[lane])
		valid |= laneMask(lane) & maskIf(inRange)
		inherited |= mask(x.taint.lanes.bit(source)) << lane
		switch {
		case x.lanes.has(source):
			out[lane] = x.values[source]
		case strict:
			out[lane], undefined = poisonWord, undefined|laneMask(lane)
		default:
			out[lane] = own[source]
		}
	}
	w.setPred(in.preds[0], valid, m)
	result := taint{inherited, x.taint.shuffle}
	if undefined != 0 {
		result.add(taint{undefined, w.callStack(in)}, m)
	}
	w.setTaint(w.frame, in.args[0].slot, result, m)
}

func decodeVote(d *decoder) action {
	n := 2 + int(boolBit(d.flag("sync")))
	mode, result, all := d.choice("all any uni ballot"), "pred", d.operands(n, n)
	if mode == "ballot" {
		result = "b32"
	}
	d.read(all[1], pred)
	d.write(all[0], d.dtype(result))
	return d.bindCollective(&collective{value: -1, finish: func(w *warp, in *instr, m mask, x *laneInputs) {
		switch every := x.votes == x.lanes; mode {
		case "ballot":
			w.arg(in, 0).fill(uint64(x.votes), m)
		case "all":
			w.setPred(in.preds[1], maskIf(every), m)
		case "any":
			w.setPred(in.preds[1], maskIf(x.votes != 0), m)
		default:
			w.setPred(in.preds[1], maskIf(every || x.votes == 0), m)
		}
	}}, all[2:])
}

func decodeMatch(d *decoder) action {
	d.choice("sync")
	every, t, all := d.choice("any all") == "all", d.dtype("b32 b64"), d.operands(3, 3)
	d.writePair(all[0], b32)
	d.read(all[1], t)
	return d.bindCollective(&collective{value: 1, vote: -1, finish: func(w *warp, in *instr, m mask, x *laneInputs) {
		for m != 0 {
			peers := x.values.equal(x.values[m.first()], t.ones, x.lanes)
			w.arg(in, 0).fill(uint64(peers&maskIf(!every || peers == x.lanes)), m&peers)
			w.setPred(in.preds[0], maskIf(peers == x.lanes), m&peers)
			m &^= peers
		}
	}}, all[2:])
}

func decodeRedux(d *decoder) action {
	d.choice("sync")
	op, types := d.choice("add min max and or xor"), "u32 s32"
	if among(op, "and or xor") {
		types = "b32"
	}
	t, all := d.dtype(types), d.operands(3, 3)
	d.write(all[0], t)
	d.read(all[1], t)
	combine := reduction(op, t, false)
	return d.bindCollective(&collective{value: 1, vote: -1, finish: func(w *warp, in *instr, m mask, x *laneInputs) {
		total := x.values[x.lanes.first()]
		for lanes := x.lanes.rest(); lanes != 0; lanes = lanes.rest() {
			total = combine(total, x.values[lanes.first()])
		}
		w.arg(in, 0).fill(total, m)
	}}, all[2:])
}

func decodeElect(d *decoder) action {
	d.choice("sync")
	all := d.operands(2, 2)
	d.writePair(all[0], b32)
	return d.bindCollective(&collective{value: -1, vote: -1, finish: func(w *warp, in *instr, m mask, x *laneInputs) {
		w.arg(in, 0).fill(uint64(x.lanes.first()), m)
		w.setPred(in.preds[0], laneMask(x.lanes.first()), m)
	}}, all[1:])
}
