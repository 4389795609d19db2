package interp

const scopes = "cta cluster gpu sys"

// cacheHints takes the modifiers that change only how fast an access is.
func (d *decoder) cacheHints() {
	d.option("L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate")
	d.option("L2::evict_normal L2::evict_first L2::evict_last")
	d.option("L2::64B L2::128B L2::256B")
	if text := *d.in.text; len(text.Operands) > 2 && d.flag("L2::cache_hint") {
		text.Operands = text.Operands[:len(text.Operands)-1] // the policy
		d.in.text = &text
	}
}

// decodeCreatePolicy decodes the making of a cache policy, which nothing here reads.
func decodeCreatePolicy(d *decoder) action {
	d.modifiers = d.modifiers[:0]
	d.write(d.operands(1, 4)[0], b64)
	return func(w *warp, in *instr, m mask) { w.arg(in, 0).fill(0, m) }
}

// transfer is a load or a store of count elements, which are its first arguments.
type transfer struct {
	*access
	count, size int // size is that of an element
	move        mover
}

// transferShape takes the modifiers that ld and st share.
func (d *decoder) transferShape(kind accessKind, orders string) (a access, t *dtype, count int) {
	a = access{kind: kind, space: spaces[d.option(allSpaces)]}
	switch order := d.option("weak volatile relaxed " + orders); order {
	case "", "weak":
	case "volatile":
		a.strong = true
	default:
		d.flag("mmio")
		d.choice(scopes)
		a.strong, a.release = true, order == "release"
	}
	d.cacheHints()
	if count, t = d.vectorLength(), d.dtype(memoryTypes); t == b128 {
		count, t = 2*count, b64
	}
	if a.size = uint64(count * t.size()); a.size > maxAccessBytes {
		d.unsupported("")
	}
	return a, t, count
}

func decodeLoad(d *decoder) action {
	a, t, count := d.transferShape(reads, "acquire")
	a.strong = d.option("ca cg cs lu cv") == "cv" || a.strong
	d.flag("nc")
	all := d.operands(2, 2)
	d.writeAll(all[0], t, count)
	load := &transfer{d.address(all[1], a), count, t.size(), gatherBits[t.size()]}
	if t.signed() {
		load.move = gatherSigned[t.size()]
	}
	offset := load.plus.offset - paramWindow
	if total := uint64(d.signature.ParamBytes()); load.plus.space == paramSpace && offset < total && a.size <= total-offset && offset%a.size == 0 {
		return load.parameter(offset, t.integer)
	}
	return load.load
}

// parameter is the fast load of a kernel's parameter, whose bounds are known.
func (t *transfer) parameter(offset uint64, n integer) action {
	return func(w *warp, in *instr, m mask) {
		for i := range t.count {
			w.arg(in, i).fill(n.extend(peek(w.block.launch.Params, offset+uint64(i*t.size), t.size)), m)
		}
	}
}

func (t *transfer) load(w *warp, in *instr, m mask) {
	for m != 0 {
		p := w.locate(in, t.access, m)
		m &^= p.lanes
		races := w.block.races
		if t.strong {
			w.observe(p, p.lanes, true)
		}
		if races != nil && p.space == sharedSpace {
			races.read(w, in, t.access, p)
		}
		if t.moveAll(w, in, p); w.tainted && p.space == localSpace {
			w.loadTaint(in, p, t.count, t.size)
		}
	}
}

func (t *transfer) moveAll(w *warp, in *instr, p *place) {
	if t.strong && p.region != nil {
		p.region.lock.Lock()
		defer p.region.lock.Unlock()
	}
	for i := range t.count {
		t.move(w.arg(in, i), p, i*t.size)
	}
}

// observe notes a strong read, which may be part of a spin loop and may order the
// lanes after the thread that wrote the value.
func (w *warp) observe(p *place, lanes mask, unchanged bool) {
	if unchanged && p.space != localSpace {
		w.poll(p.key(p.lanes.first()), p.space == globalSpace)
	}
	if w.block.races != nil && lanes != 0 {
		w.block.races.acquire(w, p, lanes)
	}
}

func decodeStore(d *decoder) action {
	a, t, count := d.transferShape(writes, "release")
	d.option("wb cg cs wt")
	all := d.operands(2, 2)
	d.readAll(all[1], t, count)
	store := &transfer{d.address(all[0], a), count, t.size(), scatterBits[t.size()]}
	return store.store
}

func (t *transfer) store(w *warp, in *instr, m mask) {
	for m != 0 {
		p := w.locate(in, t.access, m)
		m &^= p.lanes
		w.beforeWrite(in, t.access, p)
		if w.block.races != nil && p.space == sharedSpace {
			t.storeWatched(w, in, p)
		} else {
			t.moveAll(w, in, p)
		}
		if w.tainted && p.space == localSpace {
			w.storeTaint(in, p, t.count, t.size)
		}
		w.block.wrote = w.block.wrote || p.space == globalSpace
	}
}

func (w *warp) beforeWrite(in *instr, a *access, p *place) {
	if w.tainted {
		w.checkTaint(in, p)
	}
	if a.strong && w.block.races != nil && p.space != localSpace {
		w.block.races.release(w, a, p)
	}
}

// storeWatched stores a lane at a time, to tell the race detector what changed.
func (t *transfer) storeWatched(w *warp, in *instr, p *place) {
	var changed mask
	ones := lowBits(uint8(8 * t.size))
	for i := range t.count {
		values := w.arg(in, i)
		for m := p.lanes; m != 0; m = m.rest() {
			lane := m.first()
			offset := p.offsets[lane] + uint64(i*t.size)
			changed |= laneMask(lane) & maskIf(peek(p.data, offset, t.size) != values[lane]&ones)
			poke(p.data, offset, t.size, values[lane])
		}
	}
	w.block.races.write(w, in, t.access, p, changed)
}

func decodePrefetch(d *decoder) action {
	a := access{space: spaces[d.option("global local")], size: maxAccessBytes}
	d.choice("L1 L2 L2::evict_last L2::evict_normal")
	d.address(d.operands(1, 1)[0], a)
	return nothing // a prefetch never faults
}
