package interp

// ordering is the happens-before relation of a block's threads, as vector clocks.
// Time is one counter for the block, and steps at each synchronisation. A thread
// "knows of" an access if that happens before its own next one. The common cases,
// a barrier of the whole block or of a whole warp, are each recorded in one word.
type ordering struct {
	now      uint32
	barrier  uint32 // every thread knows of all accesses before this time
	warps    []warpClock
	released map[uint64]clock // what a strong read learns, by place.key
}

// clock holds, for each thread, the time before which its accesses are known.
type clock []uint32

type warpClock struct {
	synced uint32                     // the whole warp knows of its own accesses before this
	lanes  [warpSize][warpSize]uint32 // what each lane knows of each other lane
	fenced [warpSize]uint32           // when each lane last ran a fence
	// acquired comes from atomics and partial barriers. What one lane learns counts
	// for its whole warp, which may hide a race but never invents one.
	acquired clock
}

func (o *ordering) ordered(old stamp, thread int) bool {
	other, time := old.thread(), old.time()
	w := &o.warps[thread/warpSize]
	if other/warpSize == thread/warpSize {
		if other == thread && time != inFlight || time < w.synced || time < w.lanes[thread%warpSize][other%warpSize] {
			return true
		}
	}
	return other < len(w.acquired) && time < w.acquired[other]
}

func (o *ordering) syncBlock() {
	o.now++
	o.barrier = o.now
	if len(o.released) > 0 {
		clear(o.released)
	}
}

// syncLanes orders the accesses of some lanes of a warp.
func (o *ordering) syncLanes(w *warp, lanes mask) {
	o.now++
	c := &o.warps[w.index]
	if lanes == w.live {
		c.synced = o.now
		return
	}
	known := c.knownTo(lanes)
	for m := lanes; m != 0; m = m.rest() {
		known[m.first()] = o.now
	}
	for m := lanes; m != 0; m = m.rest() {
		c.lanes[m.first()] = known
	}
}

// knownTo returns what any of the lanes knows of each lane of the warp.
func (c *warpClock) knownTo(lanes mask) (known [warpSize]uint32) {
	for m := lanes; m != 0; m = m.rest() {
		for i, time := range &c.lanes[m.first()] {
			known[i] = max(known[i], time, c.synced)
		}
	}
	return known
}

func (o *ordering) fence(w *warp, lanes mask) {
	o.now++
	for m := lanes; m != 0; m = m.rest() {
		o.warps[w.index].fenced[m.first()] = o.now
	}
}

// publish adds to c what the lanes know, and their own accesses up to their fence.
func (o *ordering) publish(c clock, w *warp, lanes mask) clock {
	from := &o.warps[w.index]
	c = o.join(c, from.acquired)
	for lane, time := range from.knownTo(lanes) {
		if lanes.has(lane) {
			time = max(time, from.fenced[lane])
		}
		c[w.thread(lane)] = max(c[w.thread(lane)], time)
	}
	return c
}

func (o *ordering) mergeClock(w *warp, c clock) {
	o.warps[w.index].acquired = o.join(o.warps[w.index].acquired, c)
}

func (o *ordering) join(into, from clock) clock {
	if into == nil {
		into = make(clock, len(o.warps)*warpSize)
	}
	for i, time := range from {
		into[i] = max(into[i], time)
	}
	return into
}

// maxReleased bounds the places that are tracked apart. The rest share one clock.
const maxReleased = 4096

// release notes strong writes, which pass on what came before the thread's fence.
func (o *ordering) release(w *warp, a *access, p *place) {
	if a.release {
		o.fence(w, p.lanes)
	}
	var fenced mask
	for m := p.lanes; m != 0; m = m.rest() {
		fenced |= laneMask(m.first()) & maskIf(o.warps[w.index].fenced[m.first()] > o.barrier)
	}
	for fenced != 0 {
		key, same := p.key(fenced.first()), p.offsets.equal(p.offsets[fenced.first()], u64.ones, fenced)
		if o.released == nil {
			o.released = map[uint64]clock{}
		} else if len(o.released) >= maxReleased && o.released[key] == nil {
			key = 0
		}
		o.released[key] = o.publish(o.released[key], w, same)
		fenced &^= same
	}
}

// acquire notes strong reads by some of the lanes of p.
func (o *ordering) acquire(w *warp, p *place, lanes mask) {
	for len(o.released) > 0 && lanes != 0 {
		for _, key := range [...]uint64{p.key(lanes.first()), 0} {
			if c := o.released[key]; c != nil {
				o.mergeClock(w, c)
			}
		}
		lanes &^= p.offsets.equal(p.offsets[lanes.first()], u64.ones, lanes)
	}
}
