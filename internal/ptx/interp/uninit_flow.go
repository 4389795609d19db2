package interp

import (
	"math/bits"
	"slices"
	"strings"
)

// flow says how uninitialised bits pass from an instruction's sources to its results.
type flow uint8

const (
	flowComputed flow = iota // any such bit spoils every result in its lane
	flowHalves               // the same for each half of a packed type
	flowCarry                // the same, and through the carry flag
	flowMove                 // each bit of a result is a bit of a source, or a constant
	flowBitwise              // each bit of a result depends on the same bit of the sources
	flowSelect
	flowOwn     // the instruction sees to it when it runs
	flowControl // it has no use for such a source
)

var flows = func() map[string]flow {
	all := map[string]flow{}
	for f, names := range map[flow]string{
		flowCarry:   "addc subc madc",
		flowMove:    "mov shl shr shf prmt bfe bfi brev szext",
		flowBitwise: "and or xor not lop3",
		flowSelect:  "selp",
		flowOwn:     "ld ldu st atom red call shfl vote match redux elect",
		flowControl: "brx bar barrier mbarrier cp nanosleep alloca stackrestore",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = f
		}
	}
	return all
}()

// movedSources is the number of an instruction's sources whose bits move. The rest say where to.
var movedSources = map[string]int{"shl": 1, "shr": 1, "shf": 2, "prmt": 2, "bfe": 1, "bfi": 2, "szext": 1}

// flow returns the flow of the instruction that has just been decoded.
func (d *decoder) flow() flow {
	text := d.in.text
	if f, ok := flows[text.Op]; ok {
		return f
	}
	var float, packed, rounds bool
	for _, modifier := range text.Modifiers {
		switch t := dtypes[modifier]; {
		case modifier == "cc":
			return flowCarry
		case t != nil:
			float, packed = float || t.isFloat(), packed || t.parts > 1 && t.bits == 32
		case modifier == "sat" || modifier == "hi" || modifier == "pack":
			rounds = true
		}
	}
	switch {
	case packed && len(d.in.preds) == 0 && (!d.is("cvt") || len(d.in.args) == 3):
		return flowHalves
	case float || rounds:
	case d.is("cvt"), d.is("mul") && d.shiftsByBytes():
		return flowMove
	}
	return flowComputed
}

// shiftsByBytes reports whether a product is a compiler's way to put bytes in their place in a word.
func (d *decoder) shiftsByBytes() bool {
	if len(d.in.args) != 3 || d.in.args[2].slot >= 0 {
		return false
	}
	factor := d.constants[^d.in.args[2].slot][0]
	return bits.OnesCount64(factor) == 1 && bits.TrailingZeros64(factor)%8 == 0
}

func (f flow) apply(w *warp, in *instr, m mask) {
	switch f {
	case flowOwn:
	case flowControl:
		w.requireInit(in, w.uninitSources(in, 0, m), m, "decides what "+in.text.Op+" does")
		w.setResults(in, &initialised, m)
	case flowHalves:
		w.spreadInHalves(in, m)
	case flowCarry:
		u := w.uninitSources(in, 0, m)
		if strings.HasSuffix(in.text.Op, "c") {
			u.add(w.uninitCarry, m)
		}
		if w.setResults(in, wholly(u.asComputed()), m); slices.Contains(in.text.Modifiers, "cc") {
			w.uninitCarry.set(u, m)
		}
	case flowSelect:
		w.spreadSelected(in, m)
	case flowMove, flowBitwise:
		if len(in.preds) > 0 {
			w.spreadInPredicates(in, m)
		} else {
			w.spreadBits(in, m)
		}
	default:
		w.setResults(in, wholly(w.uninitSources(in, 0, m).asComputed()), m)
	}
}

// uninitSources joins the state of an instruction's predicates, and of its arguments from the given one on.
func (w *warp) uninitSources(in *instr, from int, m mask) (u uninitLanes) {
	for _, arg := range in.args[from:] {
		if !arg.written {
			u.add(w.uninitOf(arg, m).uninitLanes, m)
		}
	}
	for i, p := range in.preds {
		if !in.writesPred(i) {
			u.add(*w.uninitPred(p), m)
		}
	}
	return u
}

func (w *warp) spreadInHalves(in *instr, m mask) {
	const low, high = 0xffff, 0xffff0000
	var result uninit
	for i, arg := range in.args[1:] {
		u := w.uninitOf(arg, m)
		result.add(u.asComputed(), m)
		for lane, x := range &u.bits {
			if in.text.Op == "cvt" { // each source becomes one half
				x = boolBit(x != 0) << (16 - 16*i)
			}
			result.bits[lane] |= low*boolBit(x&low != 0) | high*boolBit(x&high != 0)
		}
	}
	w.setResults(in, &result, m)
}

func (w *warp) spreadSelected(in *instr, m mask) {
	yes := w.pred(in.preds[0])
	result, no := w.uninitOf(in.args[1], m&yes), w.uninitOf(in.args[2], m&^yes)
	result.add(no.uninitLanes, m)
	result.bits.assign(&no.bits, m&^yes)
	result.spoil(*w.uninitPred(in.preds[0]), m)
	w.setResults(in, &result, m)
}

// spoil makes all bits uninitialised in the lanes in which something that they were computed from is.
func (u *uninit) spoil(source uninitLanes, m mask) {
	u.add(source.asComputed(), m)
	u.bits.fill(u64.ones, source.lanes&m)
}

// spreadInPredicates knows that false and anything is false, and that true or anything is true.
func (w *warp) spreadInPredicates(in *instr, m mask) {
	u := w.uninitSources(in, 0, m).asComputed()
	for _, p := range in.preds[1:] {
		switch known := ^w.uninitPred(p).lanes; in.text.Op {
		case "and":
			u.lanes &^= known &^ w.pred(p)
		case "or":
			u.lanes &^= known & w.pred(p)
		}
	}
	w.uninitPred(in.preds[0]).set(u, m)
}

// spreadBits runs the instruction on copies of its sources, with their uninitialised bits
// cleared and set. The bits of a result that differ between the runs are uninitialised.
func (w *warp) spreadBits(in *instr, m mask) {
	results := slices.IndexFunc(in.args, func(o operand) bool { return !o.written })
	moved := len(in.args) - results
	if n, ok := movedSources[in.text.Op]; ok {
		moved = n
	}
	t := w.block.trial.prepare(w, in, m)
	var joined uninitLanes
	for _, u := range t.uninit[results:] {
		joined.add(u.uninitLanes, m)
	}
	t.run(w, 0, m)
	copy(t.first, t.regs[:results])
	// Where bits only move, one more run shows them all. Bitwise operations can cancel, so they get every combination.
	choice := 1<<moved - 1
	if in.flow == flowBitwise {
		choice, joined.computed = 1, joined.computed|t.mixed(in.text.Op)
	}
	for ; choice < 1<<moved; choice++ {
		t.run(w, choice<<results, m)
		for i := range results {
			for lane, x := range &t.regs[i] {
				t.uninit[i].bits[lane] |= (x ^ t.first[i][lane]) & in.args[i].ones() * m.bit(lane)
			}
		}
	}
	controls := w.uninitSources(in, results+moved, m)
	for i := range results {
		u := &t.uninit[i]
		if u.uninitLanes = joined; in.text.Op == "mov" && results > 1 && moved == results { // a vector, element by element
			u.uninitLanes = t.uninit[results+i].uninitLanes
		}
		u.findLanes()
		u.spoil(controls, m)
		w.setUninit(w.frame, in.args[i].slot, u, m)
	}
}

// trial is a copy of an instruction that has registers of its own, one for each argument.
type trial struct {
	instr
	values, regs, first []vec
	uninit              []uninit
}

func (t *trial) prepare(w *warp, in *instr, m mask) *trial {
	n := len(in.args)
	if len(t.regs) < n {
		t.values, t.regs, t.first = make([]vec, n), make([]vec, n), make([]vec, n)
	}
	t.instr, t.uninit = instr{run: in.run, args: t.args[:0], text: in.text}, t.uninit[:0]
	for i, arg := range in.args {
		t.args, t.values[i] = append(t.args, operand{slot: int32(i)}), *w.arg(in, i)
		t.uninit = append(t.uninit, w.uninitOf(arg, m&maskIf(!arg.written)))
	}
	return t
}

// run runs the instruction with the uninitialised bits set in the chosen arguments, and clear in the others.
func (t *trial) run(w *warp, chosen int, m mask) {
	for i := range t.args {
		if t.regs[i] = t.values[i]; t.uninit[i].lanes != 0 {
			for lane, x := range &t.uninit[i].bits {
				t.regs[i][lane] = pick(x, -uint64(chosen>>i&1), t.regs[i][lane])
			}
		}
	}
	w.regs = t.regs
	t.instr.run(w, &t.instr, m)
	w.regs = w.frame.regs
}

// mixed returns the lanes in which a bitwise operation does more than cut out and join fields.
func (t *trial) mixed(op string) (lanes mask) {
	if op == "xor" || op == "not" {
		return allLanes
	}
	for lane := range warpSize {
		var seen uint64
		for i := range t.uninit {
			x := t.uninit[i].bits[lane]
			lanes |= laneMask(lane) & maskIf(seen&x != 0 && op != "lop3")
			seen |= x
		}
	}
	return lanes
}
