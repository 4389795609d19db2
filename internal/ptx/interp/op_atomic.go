package interp

import (
	"cmp"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
)

// update is an atom or a red. Its arguments are count results, count operands,
// and for a cas count more.
type update struct {
	*access
	count    int
	t        *dtype
	compare  bool
	exchange bool
	// The new value from the old one and the operand, by the space it is in.
	inGlobal, elsewhere func(old, x uint64) uint64
}

// memoryOrder makes a strong access of an atomic's optional semantics and scope.
// Within a block, every atomic acquires here.
func (d *decoder) memoryOrder(kind accessKind, standard string) access {
	order := cmp.Or(d.option("relaxed acquire release acq_rel"), standard)
	return access{
		kind: kind, strong: true, narrow: isNarrow(d.option(scopes)),
		release: order == "release" || order == "acq_rel", acquire: order == "acquire" || order == "acq_rel",
	}
}

// isNarrow reports whether a scope is one block, as a cluster is here.
func isNarrow(scope string) bool { return scope == "cta" || scope == "cluster" }

var atomicTypes = map[string]string{
	"and": "b32 b64", "or": "b32 b64", "xor": "b32 b64", "exch": "b32 b64 b128", "cas": bitTypes + "b128",
	"add": wordTypes + floatTypes, "inc": "u32", "dec": "u32", "min": wordTypes + halfTypes, "max": wordTypes + halfTypes,
}

func decodeAtomic(d *decoder) action {
	// PTX makes it relaxed. But the last block of NVIDIA's own reductions reads right after its atomicInc.
	a := d.memoryOrder(updates, "acquire")
	a.space = spaces[d.option(sharedSpaces+"global")]
	d.cacheHints()
	op := d.choice("add and or xor exch cas inc dec min max")
	u := &update{count: d.vectorLength(), t: d.dtype(atomicTypes[op]), compare: op == "cas", exchange: op == "exch"}
	if u.t == b128 {
		u.count, u.t = 2*u.count, b64
	}
	if a.size = uint64(u.count * u.t.size()); a.size > 16 {
		return d.unsupported("")
	}
	if among(u.t.name, halfTypes) {
		d.choice("noftz")
	}
	u.inGlobal, u.elsewhere = reduction(op, u.t, true), reduction(op, u.t, false)

	n := 2 + int(boolBit(d.is("atom"))+boolBit(u.compare))
	all := d.operands(n, n)
	if d.is("atom") {
		d.writeAll(all[0], u.t, u.count)
		all = all[1:]
	}
	for len(d.in.args) < u.count {
		d.in.args = append(d.in.args, d.temporary())
	}
	for _, o := range all[1:] {
		d.readAll(o, u.t, u.count)
	}
	u.access = d.address(all[0], a)
	return u.run
}

// reduction returns an operation of atom, red or redux.
func reduction(op string, t *dtype, inGlobal bool) func(old, x uint64) uint64 {
	if t.isFloat() {
		return floatReduction(op, t, inGlobal)
	}
	switch op {
	case "add":
		return func(old, x uint64) uint64 { return old + x }
	case "and":
		return func(old, x uint64) uint64 { return old & x }
	case "or":
		return func(old, x uint64) uint64 { return old | x }
	case "xor":
		return func(old, x uint64) uint64 { return old ^ x }
	case "min":
		return t.min
	case "max":
		return t.max
	case "inc":
		return func(old, x uint64) uint64 { return (old + 1) * boolBit(old < x&t.ones) }
	case "dec":
		return func(old, x uint64) uint64 { return min(old-1, x&t.ones) }
	}
	return func(_, x uint64) uint64 { return x }
}

// floatReduction follows the hardware, whose adder for global memory flushes an
// f32 and passes an f64 NaN on untouched.
func floatReduction(op string, t *dtype, inGlobal bool) func(old, x uint64) uint64 {
	mode := floatMode{dtype: t, flush: inGlobal && t == f32}
	e := extremum{floatMode: mode, least: op == "min"}
	combine := eachPart(t, func(old, x, _ uint64) uint64 {
		switch {
		case op != "add":
			return e.of(old, x)
		case t == f64 && inGlobal && t.format.IsNaN(x):
			return x
		case t == f64 && inGlobal && t.format.IsNaN(old):
			return old
		case t == f64:
			return fromDouble(double(old)+double(x), x, old, 0)
		}
		return mode.results().Add(mode.value(old), mode.value(x), ieee.NearestEven)
	})
	return func(old, x uint64) uint64 { return combine(old, x, 0) }
}

func (u *update) run(w *warp, in *instr, m mask) {
	for m != 0 {
		p := w.locate(in, u.access, m)
		if m &^= p.lanes; p.space == localSpace {
			w.fail(IllegalAddress, in, p.lanes.first(), "an atomic cannot update local memory")
		}
		w.beforeWrite(in, u.access, p)
		changed := u.apply(w, in, p)
		w.observe(p, p.lanes, changed == 0)
		if p.space == globalSpace {
			w.block.wrote = w.block.wrote || changed != 0
		} else if w.block.races != nil {
			w.block.races.write(w, in, u.access, p, allLanes)
		}
	}
}

// apply updates memory in the order of the lanes, and returns those that changed it.
func (u *update) apply(w *warp, in *instr, p *place) (changed mask) {
	combine, size := u.elsewhere, u.t.size()
	if p.region != nil {
		combine = u.inGlobal
		p.region.lock.Lock()
		defer p.region.lock.Unlock()
	}
	if w.block.launch.Strict {
		if p.region != nil {
			w.watchGlobal(in, u.access, p)
		}
		u.spreadAtomically(w, in, p)
	}
	operands := u.count * (1 + int(boolBit(u.compare)))
	for m := p.lanes; m != 0; m = m.rest() {
		var old [8]uint64
		lane, proceed := m.first(), true
		for i := range u.count {
			old[i] = peek(p.data, p.offsets[lane]+uint64(i*size), size)
			proceed = proceed && (!u.compare || old[i] == w.arg(in, u.count+i)[lane]&u.t.ones)
		}
		for i := 0; proceed && i < u.count; i++ {
			x := combine(old[i], w.arg(in, operands+i)[lane]) & lowBits(uint8(u.t.bits))
			poke(p.data, p.offsets[lane]+uint64(i*size), size, x)
			changed |= laneMask(lane) & maskIf(x != old[i])
		}
		for i := range u.count {
			w.arg(in, i)[lane] = old[i]
		}
	}
	return changed
}

// fences orders one worker's plain accesses before another's, on a host that
// would not do so by itself.
var fences atomic.Uint64

func decodeFence(d *decoder) action {
	d.operands(0, 0)
	names := "cta gl sys"
	if d.is("fence") {
		d.option("sc acq_rel acquire release")
		names = scopes
	}
	narrow := isNarrow(d.choice(names))
	return func(w *warp, _ *instr, m mask) {
		b := w.block
		if fences.Add(1); b.races == nil {
			return
		}
		if b.launch.Strict && !narrow {
			b.grid.fence(w, m)
		}
		b.races.fence(w, m)
	}
}
