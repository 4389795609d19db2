package interp

import "math/bits"

// Global memory has a bit for each byte, in its UninitMap. Shared and local memory
// have a mark for each, which also tells where a value that was copied there came from.
const (
	markInitialised = 0
	markUnwritten   = Poison // so that fillPoison serves for marks too
	// Those in between are an index into block.marked, plus one.
)

// marked is what a mark stands for.
type marked struct {
	origin   *origin
	computed bool
}

// markFor returns the mark of one lane of a value.
func (b *block) markFor(u uninitLanes, lane int) byte {
	want := marked{u.origin, u.computed.has(lane)}
	for i, old := range b.marked {
		sameRead := old.origin == want.origin || old.origin != nil && want.origin != nil && old.origin.stack[0] == want.origin.stack[0]
		if sameRead && old.computed == want.computed {
			return byte(i + 1)
		}
	}
	if len(b.marked)+1 == markUnwritten {
		return markUnwritten
	}
	b.marked = append(b.marked, want)
	return byte(len(b.marked))
}

// marksOf returns the marks of the memory that p is in, which has none unless it is shared or local.
func (w *warp) marksOf(p *place) []byte {
	switch p.space {
	case sharedSpace:
		return w.block.sharedMarks
	case localSpace:
		return w.stack.marks
	}
	return nil
}

func (p *place) uninitMap() *UninitMap {
	if p.region == nil {
		return nil
	}
	return p.region.Uninit
}

// holdsUninit reports whether an access of size bytes finds an uninitialised one in some lane.
func (w *warp) holdsUninit(p *place, size uint64) bool {
	if marks := w.marksOf(p); marks != nil {
		return anyMarked(marks, p, size)
	}
	u := p.uninitMap()
	if u.none() {
		return false
	}
	if p.dense {
		return u.any(p.offsets[0], warpSize*size)
	}
	for m := p.lanes; m != 0; m = m.rest() {
		if u.any(p.offsets[m.first()], size) {
			return true
		}
	}
	return false
}

func anyMarked(marks []byte, p *place, size uint64) bool {
	var found uint64
	step := min(size, 8)
	for skip := uint64(0); skip < size; skip += step {
		found |= joinLanes[step](marks[skip:], p)
	}
	return found != 0
}

// uninitAt returns the state of size bytes, up to 8, that lie skip bytes into each lane's access.
func (w *warp) uninitAt(in *instr, p *place, skip, size int) (u uninit) {
	marks, global := w.marksOf(p), p.uninitMap()
	for m := p.lanes; m != 0; m = m.rest() {
		lane := m.first()
		for i := range size {
			offset, mark := p.offsets[lane]+uint64(skip+i), byte(markInitialised)
			if marks != nil {
				mark = marks[offset]
			} else if global.any(offset, 1) {
				mark = markUnwritten
			}
			if mark == markInitialised {
				continue
			}
			first := u.lanes == 0
			u.lanes, u.bits[lane] = u.lanes|laneMask(lane), u.bits[lane]|0xff<<(8*i)
			if mark != markUnwritten {
				known := w.block.marked[mark-1]
				u.origin, u.computed = known.origin, u.computed|laneMask(lane)&maskIf(known.computed)
			} else if first {
				u.origin = w.newOrigin(in, p, lane, offset)
			}
		}
	}
	return u
}

func (w *warp) newOrigin(in *instr, p *place, lane int, offset uint64) *origin {
	o := &origin{stack: w.callStack(in), offset: offset - p.start}
	switch p.space {
	case sharedSpace:
		v, _ := w.block.sharedVariable(uint64(uint32(p.base)))
		o.memory = v.name
	case localSpace:
		o.memory, o.offset = "the thread's local memory", offset-uint64(lane*w.stack.stride)
	default:
		o.memory, o.addr = p.region.Name, p.base+offset
	}
	return o
}

// loadUninit sets the state of the first count arguments, which are about to get elements of type t.
func (w *warp) loadUninit(in *instr, p *place, count int, t *dtype) {
	if !w.holdsUninit(p, uint64(count*t.size())) {
		return // spreadUninit has cleared them
	}
	for i, arg := range in.args[:count] {
		u := w.uninitAt(in, p, i*t.size(), t.size())
		for lane := 0; t.signed() && lane < warpSize; lane++ {
			u.bits[lane] = t.extend(u.bits[lane])
		}
		w.setUninit(w.frame, arg.slot, &u, p.lanes)
	}
}

// initialise notes that each lane has written size bytes.
func (w *warp) initialise(p *place, size uint64) {
	marks, global := w.marksOf(p), p.uninitMap()
	if marks == nil && global.none() {
		return
	}
	m := p.lanes
	if p.dense && p.space != localSpace {
		m, size = 1, warpSize*size
	}
	for ; m != 0; m = m.rest() {
		if offset := p.offsets[m.first()]; marks != nil {
			clear(marks[offset:][:size])
		} else {
			global.initialisePart(offset, size)
		}
	}
}

// storeUninit notes a store of the given operands, each of size bytes.
func (w *warp) storeUninit(in *instr, p *place, sources []operand, size int) {
	w.initialise(p, uint64(len(sources)*size))
	for i := 0; w.hasUninit && i < len(sources); i++ {
		if u := w.uninitOf(sources[i], p.lanes); u.lanes != 0 {
			w.markUninit(in, p, i*size, size, &u)
		}
	}
}

// markUninit notes that u is stored skip bytes into each lane's access. The stack is where -G
// keeps every variable, so a result may pass through it as through a register.
func (w *warp) markUninit(in *instr, p *place, skip, size int, u *uninit) {
	marks, global := w.marksOf(p), p.uninitMap()
	for m := u.lanes; m != 0; m = m.rest() {
		lane := m.first()
		whole, partly := uninitBytes(u.bits[lane], size)
		if p.space != localSpace && (partly || u.computed.has(lane) && whole != 0) {
			w.uninitFault(in, lane, u.origin, "goes into a result that is stored")
		}
		for ; whole != 0; whole &= whole - 1 {
			offset := p.offsets[lane] + uint64(skip+bits.TrailingZeros8(whole))
			if marks != nil {
				marks[offset] = w.block.markFor(u.uninitLanes, lane)
			} else if global != nil {
				global.setBits(offset, 1, 1)
			}
		}
	}
}

// uninitBytes returns a bit for each of the low size bytes of x that is all ones, and whether another is not zero.
func uninitBytes(x uint64, size int) (whole uint8, partly bool) {
	for i := range size {
		b := uint8(x >> (8 * i))
		whole, partly = whole|uint8(boolBit(b == 0xff))<<i, partly || b != 0 && b != 0xff
	}
	return whole, partly
}

// spreadAtomically notes an atomic update. Only an exchange computes nothing.
func (u *update) spreadAtomically(w *warp, in *instr, p *place) {
	const use = "goes into an atomic update"
	size := u.t.size()
	var old [8]*uninit
	for i := 0; i < u.count && w.holdsUninit(p, u.size); i++ {
		found := w.uninitAt(in, p, i*size, size)
		if old[i] = &found; !u.exchange {
			w.requireInit(in, found.uninitLanes, p.lanes, use)
		}
	}
	if !u.exchange && w.hasUninit {
		w.requireInit(in, w.uninitSources(in, u.count, p.lanes), p.lanes, use)
	}
	w.storeUninit(in, p, in.args[u.count:][:u.count], size)
	for i, found := range old[:u.count] {
		if found == nil {
			found = &initialised
		}
		w.setUninit(w.frame, in.args[i].slot, found, p.lanes)
	}
}

// passUninit follows the lanes' argument into a call, or their result out of one.
func (w *warp) passUninit(in *instr, to, from valueRef, size int, m mask) {
	if to.register == nil && from.register == nil {
		for ; m != 0; m = m.rest() {
			marks := w.stack.laneMarks(m.first())
			copy(marks[to.offset:][:size], marks[from.offset:])
		}
		return
	}
	var u uninit
	if from.register != nil {
		u = from.frame.uninitOf(operand{slot: from.slot, bits: uint8(8 * size)}, m)
	} else {
		u = w.uninitAt(in, w.stackPlace(from.offset, m), 0, size)
	}
	if to.register != nil {
		w.setUninit(to.frame, to.slot, &u, m)
		return
	}
	p := w.stackPlace(to.offset, m)
	w.initialise(p, uint64(size))
	w.markUninit(in, p, 0, size, &u)
}

// stackPlace is locate for an offset in the lanes' stacks.
func (w *warp) stackPlace(offset int, m mask) *place {
	p := &w.block.place
	p.span, p.lanes, p.dense = span{space: localSpace}, m, false
	for lane := range p.offsets {
		p.offsets[lane] = uint64(lane*w.stack.stride + offset)
	}
	return p
}
