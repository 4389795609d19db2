package interp

// gridOrdering is what orders a block's accesses with those of other blocks. Within the block, ordering does.
//
//	one block:  accesses → fence → strong write
//	                                    ↓ region.released
//	another:                       strong read → fence → accesses
//
// A release stands for the fence and the write, and an acquire for the read and the fence.
// Barriers carry each step from one warp to others. What one lane does counts for its whole warp.
type gridOrdering struct {
	start    uint32 // the block's time before its first instruction
	fenced   relay  // what a strong write passes on
	seen     relay  // what strong reads have found
	acquired relay  // that of it which orders the block's later accesses
	observed bool   // the block has read a flag or the result of an atomic
}

// relay is knowledge that warps gain, and that passes to others as they synchronise.
type relay struct {
	all       *knowledge // from before the last barrier
	settledAt uint32     // that barrier
	warps     mask       // those that have gained some since
	byWarp    [MaxBlockThreads / warpSize]gain
}

// gain is the knowledge that some lanes of a warp have gained, the first of it at the given time.
type gain struct {
	*knowledge
	time  uint32
	lanes mask
}

func (g *gridOrdering) reset(now uint32) {
	g.start, g.observed = now, false
	for _, r := range [...]*relay{&g.fenced, &g.seen, &g.acquired} {
		if r.all != nil || r.warps != 0 {
			*r = relay{}
		}
	}
}

// settle gives every warp what was gained before the last barrier.
func (r *relay) settle(o *ordering) {
	if r.settledAt == o.barrier {
		return
	}
	for r.settledAt = o.barrier; r.warps != 0; r.warps = r.warps.rest() {
		g := &r.byWarp[r.warps.first()]
		r.all, *g = r.all.join(g.knowledge), gain{}
	}
}

func (r *relay) add(w *warp, lanes mask, k *knowledge) {
	if k == nil {
		return
	}
	o := &w.block.races.ordering
	r.settle(o)
	g := &r.byWarp[w.index]
	if g.knowledge == nil {
		g.time, r.warps = o.now, r.warps|laneMask(w.index)
	}
	g.knowledge, g.lanes = g.join(k), g.lanes|lanes
}

// visible returns what has reached a warp.
func (r *relay) visible(w *warp) *knowledge {
	o := &w.block.races.ordering
	r.settle(o)
	k := r.all.join(r.byWarp[w.index].knowledge)
	known := o.warps[w.index].acquired
	for others := r.warps & maskIf(known != nil); others != 0; others = others.rest() {
		g := &r.byWarp[others.first()]
		for m := g.lanes; m != 0; m = m.rest() {
			if g.time < known[others.first()*warpSize+m.first()] {
				k = k.join(g.knowledge)
				break
			}
		}
	}
	return k
}

// past returns all that happens before the lanes' next instruction, with their own accesses up to the given time.
func (g *gridOrdering) past(w *warp, lanes mask, until uint32) *knowledge {
	b, o := w.block, &w.block.races.ordering
	own, next := (*knowledge)(nil).with(b.index, wholeBlock, o.barrier-g.start), until-g.start
	clock := &o.warps[w.index]
	if lanes == w.live {
		own = own.with(b.index, firstWarpKey+w.index, next)
	} else {
		own = own.with(b.index, firstWarpKey+w.index, max(clock.synced, g.start)-g.start)
		for lane, time := range clock.knownTo(lanes) {
			if lanes.has(lane) {
				own = own.with(b.index, w.thread(lane), next)
			} else if time > max(o.barrier, clock.synced) {
				own = own.with(b.index, w.thread(lane), time-g.start)
			}
		}
	}
	for thread, time := range clock.acquired {
		if time > o.barrier {
			own = own.with(b.index, thread, time-g.start)
		}
	}
	return own.join(g.acquired.visible(w))
}

// fence notes a fence whose scope is wider than the block. It comes before ordering.fence, which steps the time.
func (g *gridOrdering) fence(w *warp, lanes mask) {
	g.acquired.add(w, lanes, g.seen.visible(w))
	g.fenced.add(w, lanes, g.past(w, lanes, w.block.races.now+1))
}

// releaseUnit is the bytes of global memory that share what is released.
const releaseUnit = 4

// eachReleaseUnit visits what an access of size bytes touches, leaving out plain repeats.
func (p *place) eachReleaseUnit(size uint64, visit func(unit uint64)) {
	previous := u64.ones
	for m := p.lanes; m != 0; m = m.rest() {
		offset := p.offsets[m.first()]
		for at := offset; offset != previous && at < offset+size; at += releaseUnit {
			visit(at / releaseUnit)
		}
		previous = offset
	}
}

// release notes a strong write. The caller holds the region's lock.
func (g *gridOrdering) release(w *warp, a *access, p *place) {
	k := g.fenced.visible(w)
	if a.release {
		k = k.join(g.past(w, p.lanes, w.block.races.now)) // ordering.release has stepped the time
	}
	if k == nil {
		return
	}
	shadow := p.region.shadow
	if shadow.released == nil {
		shadow.released = map[uint64]*knowledge{}
	}
	p.eachReleaseUnit(a.size, func(unit uint64) { shadow.released[unit] = k.join(shadow.released[unit]) })
}

// acquire notes a strong read. The caller holds the region's lock.
func (g *gridOrdering) acquire(w *warp, a *access, p *place) {
	released := p.region.shadow.released
	if g.observed = true; released == nil {
		return
	}
	var k *knowledge
	p.eachReleaseUnit(a.size, func(unit uint64) { k = k.join(released[unit]) })
	if g.seen.add(w, p.lanes, k); a.acquire {
		g.acquired.add(w, p.lanes, k)
	}
}
