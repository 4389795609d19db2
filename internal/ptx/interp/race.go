package interp

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// stamp records an access to shared memory. From the top, it holds the time, the
// instruction's id, whether the access was strong, and the thread.
type stamp uint64

const (
	threadBits = 10
	strongBit  = 1 << threadBits
	idShift    = threadBits + 1
	timeShift  = 32
	// inFlight is the time of a cp.async that has not been waited for. It is later
	// than any clock, so nothing is ordered after it.
	inFlight = math.MaxUint32
	lateTime = inFlight / 2
)

func (s stamp) thread() int { return int(s % (1 << threadBits)) }

func (s stamp) time() uint32 { return uint32(s >> timeShift) }

// cell is the history of cellSize bytes of shared memory. It keeps only two reads: the
// latest, and one by another thread, from another warp if possible.
type cell struct{ write, read, otherRead stamp }

// raceDetector finds two accesses to the same shared memory, one of them a write,
// that nothing orders. It reports no access that is ordered, and its result does
// not depend on which warp happens to run first.
type raceDetector struct {
	cells       []cell
	cellSizeLog int
	ordering
}

func (r *raceDetector) resize(size, cellSize, warps int) {
	r.cellSizeLog = bits.TrailingZeros(uint(cellSize))
	n := size>>r.cellSizeLog + 1
	r.cells = slices.Grow(r.cells[:0], n)[:n] // old stamps are all before the next barrier
	if len(r.warps) != warps {
		r.warps = make([]warpClock, warps)
	}
}

// resetTime starts time again before it overflows, as if at a barrier.
func (r *raceDetector) resetTime() {
	clear(r.cells[:cap(r.cells)])
	r.ordering = ordering{warps: make([]warpClock, len(r.warps))}
	r.syncBlock()
}

func (r *raceDetector) stamp(w *warp, in *instr, a *access) stamp {
	if r.now > lateTime {
		r.resetTime()
	}
	return stamp(r.now)<<timeShift | stamp(in.id)<<idShift | stamp(boolBit(a.strong))*strongBit | stamp(w.thread(0))
}

// conflict reports whether an access since the last barrier races with a new one.
func (r *raceDetector) conflict(old, now stamp) bool {
	return old&now&strongBit == 0 && !r.ordered(old, now.thread())
}

func (r *raceDetector) read(w *warp, in *instr, a *access, p *place) {
	base, recent := r.stamp(w, in, a), stamp(r.barrier)<<timeShift
	const threadMask, warpMask = 1<<threadBits - 1, 1<<threadBits - warpSize
	cells, cellSizeLog := r.cells, r.cellSizeLog&63
	for part := range a.size >> cellSizeLog {
		for m := p.lanes; m != 0; m = m.rest() {
			lane := m.first()
			now, c := base+stamp(lane), &cells[p.offsets[lane]>>cellSizeLog+part]
			if c.write >= recent && r.conflict(c.write, now) {
				w.raceFault(in, a, lane, p.offsets[lane], c.write, writes)
			}
			if other := (c.read ^ now) & threadMask; c.read >= recent && other != 0 &&
				(other&warpMask != 0 || c.otherRead < recent || (c.otherRead^now)&warpMask == 0) {
				c.otherRead = c.read
			}
			c.read = now
		}
	}
}

// write checks a write. Threads may all store the same value, as they do to raise
// a flag, so a lane that changes nothing does not race with another write.
func (r *raceDetector) write(w *warp, in *instr, a *access, p *place, changed mask) {
	base, recent := r.stamp(w, in, a), stamp(r.barrier)<<timeShift
	cells, cellSizeLog := r.cells, r.cellSizeLog&63
	for part := range a.size >> cellSizeLog {
		for m := p.lanes; m != 0; m = m.rest() {
			lane := m.first()
			now, c := base+stamp(lane), &cells[p.offsets[lane]>>cellSizeLog+part]
			if c.write >= recent && (changed.has(lane) || c.write.time() == inFlight) && r.conflict(c.write, now) {
				w.raceFault(in, a, lane, p.offsets[lane], c.write, writes)
			}
			for _, read := range [...]stamp{c.read, c.otherRead} {
				if read >= recent && r.conflict(read, now) {
					w.raceFault(in, a, lane, p.offsets[lane], read, reads)
				}
			}
			c.write = now
		}
	}
}

// retime changes the time of the latest write to some bytes.
func (r *raceDetector) retime(offset, size uint64, time uint32) {
	cells := r.cells[offset>>r.cellSizeLog : (offset+size)>>r.cellSizeLog]
	for i := range cells {
		cells[i].write = stamp(time)<<timeShift | stamp(uint32(cells[i].write))
	}
}

func (w *warp) raceFault(in *instr, a *access, lane int, offset uint64, old stamp, oldKind accessKind) {
	l := w.block.launch
	v, _ := w.block.sharedVariable(sharedSpacing)
	for _, static := range l.kernel.shared[1:] {
		if offset-uint64(static.start) < uint64(static.size) {
			v = static
		}
	}
	offset -= uint64(v.start)
	other := fmt.Sprintf("by thread %s at %s", formatIndex(coordsOf(int64(old.thread()), l.Block)),
		l.kernel.program.where(l.kernel.accessors[uint32(old)>>idShift]))
	why := fmt.Sprintf("no barrier orders it after the %v %s", oldKind, other)
	if old.time() == inFlight {
		why = fmt.Sprintf("the cp.async %s has not been waited for", other)
	}
	f := w.newFault(Race, in, lane, "%v of %d bytes at offset %d of %s: %s", a.kind, a.size, offset, v.name, why)
	f.Addr = offset
	panic(f)
}
