package interp

import (
	"fmt"
	"math/bits"
	"strings"
)

// globalCheck compares one instruction's accesses to global memory with the earlier ones of the launch.
// Blocks run side by side, so which of two racing accesses is found second can differ from run to run.
type globalCheck struct {
	*stampLayout
	w         *warp
	in        *instr
	a         *access
	p         *place
	base      gridStamp // of lane 0
	class     accessClass
	conflicts uint16    // the classes that it can race with
	barrier   gridStamp // the time of the block's last barrier, in its place in a stamp
	timeMask  gridStamp
	whoMask   gridStamp // the block and the thread
	blockUnit gridStamp // the lowest bit of the block

	acquired, seen *knowledge
	knowsOthers    bool // the two above are set
}

// watchGlobal notes an access to global memory, and fails if it races. For a strong one the caller
// holds the region's lock, so that histories have the order in which atomics take effect.
func (w *warp) watchGlobal(in *instr, a *access, p *place) {
	b := w.block
	if p.region.ErrorSlot && a.kind == updates {
		b.launch.panicked.Store(true)
	}
	if b.races == nil {
		return
	}
	if !p.region.Internal && !p.region.ReadOnly && b.index < b.launch.stamps.blocks {
		b.check.begin(w, in, a, p)
		b.check.run()
	}
	if !a.strongInGlobal() {
		return
	}
	if !a.strong { // the block's own ordering has passed it over
		if a.kind == reads {
			b.races.acquire(w, p, p.lanes)
		} else {
			b.races.release(w, a, p)
		}
	}
	if a.observes && !a.narrow {
		b.grid.acquire(w, a, p)
	}
	if a.kind != reads && !a.narrow {
		b.grid.release(w, a, p)
	}
}

func (c *globalCheck) begin(w *warp, in *instr, a *access, p *place) {
	b := w.block
	class := classWrites * accessClass(boolBit(a.kind != reads))
	switch {
	case a.cached:
		class = classCached
	case a.narrow:
		class |= classStrong | classNarrow
	case a.data && (a.kind == writes || b.grid.observed): // a block that has waited for nothing expects no data
		class |= classStrong | classData
	case a.strongInGlobal():
		class |= classStrong
	}
	l := &b.launch.stamps
	c.stampLayout, c.w, c.in, c.a, c.p, c.class, c.conflicts, c.knowsOthers = l, w, in, a, p, class, conflicting[class], false
	c.base = gridStamp(class)<<classShift | gridStamp(min(b.races.now-b.grid.start, l.maxTime))<<l.timeShift |
		gridStamp(w.outsideLibrary(in).id)<<l.idShift | gridStamp(b.index)<<l.blockShift | gridStamp(w.thread(0))
	c.barrier, c.timeMask = min(gridStamp(b.races.barrier-b.grid.start), gridStamp(l.maxTime)+1)<<l.timeShift, gridStamp(l.maxTime)<<l.timeShift
	c.whoMask, c.blockUnit = 1<<l.idShift-1, 1<<l.blockShift
}

// outsideLibrary returns an instruction or, if it is in a library's function, the program's call that led to it.
func (w *warp) outsideLibrary(in *instr) *instr {
	for f := w.frame; f.fn.inLibrary; f = f.caller {
		in = f.call
	}
	return in
}

// isLibrary reports whether a function's code begins in a library's header.
func (p *Program) isLibrary(code []instr) bool {
	for i := range code {
		if at := &code[i].text.Location; at.Line != 0 {
			for at.InlinedAt != nil {
				at = at.InlinedAt
			}
			return strings.Contains(strings.ReplaceAll(p.module.Files[at.File], `\`, "/"), "/include/")
		}
	}
	return false
}

// run cuts the access into runs: lanes in a row that touch elements in a row, within one line.
func (c *globalCheck) run() {
	p, size := c.p, c.a.size
	sizeLog := uint8(bits.TrailingZeros64(size))
	var page *shadowPage
	defer func() {
		if page != nil {
			page.Unlock()
		}
	}()
	previous, repeats := u64.ones, 0
	for m := p.lanes; m != 0; {
		lane := m.first()
		offset, n := p.offsets[lane], 1
		most := min(int((lineBytes-offset%lineBytes)>>sizeLog), warpSize-lane)
		if p.dense {
			n = max(most, 1)
		}
		for n < most && m.has(lane+n) && p.offsets[lane+n] == offset+uint64(n)*size {
			n++
		}
		m &^= mask(lowBits(uint8(n))) << lane
		// Of the lanes that read one element, a history keeps no more than two.
		if repeats++; offset != previous || n > 1 {
			repeats = 0
		} else if repeats > 1 && c.a.kind == reads {
			continue
		}
		if offset/pageBytes != previous/pageBytes {
			if page != nil {
				page.Unlock()
			}
			page = p.region.shadow.pages.get(offset)
			page.Lock()
		}
		previous = offset
		c.visit(page.line(offset, n<<sizeLog == lineBytes), uint8(offset%lineBytes>>sizeLog), n, sizeLog, c.base+gridStamp(lane))
	}
}

// visit checks and records a run of n elements, of which the first is touched by now.
func (c *globalCheck) visit(line *shadowLine, first uint8, n int, sizeLog uint8, now gridStamp) {
	var h history
	if line.holdsRun(first, uint8(n), sizeLog) {
		h.load(line.run[:])
		c.update(&h, now, n)
		h.store(line.run[:])
		return
	}
	line.split(sizeLog)
	partsLog := sizeLog - line.sizeLog
	n <<= partsLog
	rank := line.reserve(int(first)<<partsLog, n)
	for i := 0; i < n; i++ {
		if i += c.addReads(line.elements, rank+i, n-i, now+gridStamp(i), partsLog); i < n {
			h.load(line.elements.at(rank + i))
			c.update(&h, now+gridStamp(i>>partsLog), 1)
			line.put(rank+i, &h)
		}
	}
}

// addReads is update for what most elements get: a plain read, where there have been no others but plain reads.
// It takes up to n elements from the given rank on, and returns how many were like that.
func (c *globalCheck) addReads(e *elementHistories, rank, n int, now gridStamp, partsLog uint8) int {
	if c.class != 0 || e.width != 2 || partsLog != 0 {
		return 0
	}
	stamps := e.stamps[2*rank:][:2*n]
	for i := range n {
		pair := (*[2]packedStamp)(stamps[2*i:])
		older, latest := pair[0].get(), pair[1].get()
		if (older|latest)>>classShift != 0 || older == 0 {
			return i
		}
		if latest != 0 && c.distance(latest, now) >= c.distance(older, now) {
			pair[0] = pair[1]
		}
		pair[1].set(now)
		now++
	}
	return n
}

// update checks the access now against a history, and adds it. Both stand for n lanes.
func (c *globalCheck) update(h *history, now gridStamp, n int) {
	for _, old := range h {
		if old != 0 && c.conflicts>>old.class()&1 != 0 {
			c.compare(old, now, n)
		}
	}
	if c.class.exclusive() {
		*h = history{now}
		return
	}
	i := int(boolBit(h[0].class().exclusive()))
	keep, worth := h[i+1], c.worth(h[i+1], now)
	if older := c.worth(h[i], now); older > worth {
		keep, worth = h[i], older
	}
	if worth == 0 {
		keep, now = now, 0
	}
	h[i], h[i+1] = keep, now
}

// How far an earlier access is from a new one, in rising order of the synchronisation that it takes to order them.
const (
	sameThread = iota // or already ordered by a barrier
	otherLane
	otherWarp
	otherBlock
	otherClass // added, since it can race with other accesses than the new one can
)

func (c *globalCheck) distance(old, now gridStamp) int {
	who := (old ^ now) & c.whoMask
	if who >= c.blockUnit {
		return otherBlock
	}
	return int((boolBit(who != 0) + boolBit(who >= warpSize)) * boolBit(old&c.timeMask >= c.barrier))
}

// worth ranks an access by how likely it is to race with a later one that now does not race with.
func (c *globalCheck) worth(old, now gridStamp) int {
	switch class := old.class(); {
	case old == 0, c.a.observes && class&(classStrong|classWrites) == classStrong|classWrites: // seeing its value orders a write
		return 0
	case class != c.class:
		return otherClass + c.distance(old, now)
	}
	return c.distance(old, now)
}

// compare fails if two runs of n lanes, whose classes conflict, race.
func (c *globalCheck) compare(old, now gridStamp, n int) {
	who, class := (old^now)&c.whoMask, old.class()
	switch {
	case class == classCached || c.class == classCached:
		c.fail(old, now)
		return
	case who == 0:
		return
	case who < c.blockUnit && (old&c.timeMask < c.barrier || class&c.class&classStrong != 0 && !class.passesData(c.class)):
		return
	}
	for i := range gridStamp(n) {
		if !c.ordered(old+i, now+i) {
			c.fail(old+i, now+i)
		}
	}
}

func (c *globalCheck) ordered(old, now gridStamp) bool {
	b := c.w.block
	block, thread, time := c.block(old), c.thread(old), c.time(old)
	if block == b.index {
		if b.races.ordered(stamp(time+b.grid.start)<<timeShift|stamp(thread), c.thread(now)) ||
			c.class.passesData(old.class()) && thread/warpSize == c.w.index {
			return true
		}
	}
	if !c.knowsOthers {
		c.acquired, c.seen, c.knowsOthers = b.grid.acquired.visible(c.w), b.grid.seen.visible(c.w), true
	}
	// The fence after a flag keeps a plain access from a stale cache, which a strong one does not use.
	return c.acquired.knows(block, thread, time) || c.class&classStrong != 0 && c.seen.knows(block, thread, time)
}

func (c *globalCheck) fail(old, now gridStamp) {
	l, lane := c.w.block.launch, c.thread(now)%warpSize
	if l.panicked.Load() {
		return
	}
	earlier := l.kernel.accessors[c.id(old)]
	kind := reads
	if old.class()&classWrites != 0 {
		kind = writes
	}
	if earlier.access != nil && earlier.access.kind == updates {
		kind = updates
	}
	other := fmt.Sprintf("the %v by block %s, thread %s, at %s", kind, formatIndex(coordsOf(c.block(old), l.Grid)),
		formatIndex(coordsOf(int64(c.thread(old)), l.Block)), l.kernel.program.where(earlier))
	fault, why := GlobalRace, "no barrier, or fence and atomic, orders it with "+other
	switch both := old.class() & c.class; {
	case c.class == classCached:
		fault, why = StaleRead, "it goes through the read-only cache, which may not show "+other
	case old.class() == classCached:
		fault, why = StaleRead, other+" goes through the read-only cache, which may not show it"
	case both&classData != 0:
		why += "; volatile orders nothing"
	case both&classStrong != 0:
		why += "; one of them is atomic only within its block"
	case c.seen.knows(c.block(old), c.thread(old), c.time(old)):
		why += "; a fence is missing after the read of the flag"
	}
	offset := c.p.offsets[lane]
	f := c.w.newFault(fault, c.in, lane, "%v of %d bytes at offset %d of %s: %s", c.a.kind, c.a.size, offset, c.p.region.Name, why)
	f.Addr, f.earlier = c.p.base+offset, earlier
	panic(f)
}
