package gpu

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

// dstRuns returns the runs that a block writes, and the multiple of bytes at which they are cut.
func (t *tiling) dstRuns() (r runs, cut int) {
	length := t.cols.tile * t.size
	switch {
	case t.denseDst():
		return newRuns(1, t.rows.tile*length, evenSpacing(0), t.dstAlignMask|t.rows.tile*length), vectorBytes
	case t.cols.whole():
		return newRuns(t.rows.tile, length, t.rows.spacing, t.dstAlignMask|t.rows.alignMask()), vectorBytes
	}
	return runs{cmp.Or(t.picked, t.rows.tile), length / vectorBytes, t.rows.spacing}, sectorBytes
}

// halo returns how many columns before its tile a block needs, to start each run of dst at a cut.
func (t *tiling) halo() int {
	if t.cols.whole() {
		return 0
	}
	return intmath.RoundUp(intmath.CeilDiv(sectorBytes-alignment(t.dstAlignMask|t.rows.alignMask(), sectorBytes), t.size), t.cols.bundle)
}

// srcRuns returns the runs that a block reads from that many columns, and their pitch in shared memory.
func (t *tiling) srcRuns(cols int) (r runs, pitch int) {
	length := t.rows.tile * t.size
	if t.denseSrc() {
		return newRuns(1, cols*length, t.cols.spacing, t.srcAlignMask|length), length
	}
	alignMask := t.srcAlignMask | t.cols.stride
	if !t.rows.whole() {
		alignMask |= length
	}
	r = newRuns(cols, length, t.cols.spacing, alignMask)
	if t.skewed {
		return r, r.minPitch() | vectorBytes*int(flag(r.stride%vectorBytes == 0))
	}
	if t.interleavesBytes() {
		return r, t.interleavedPitch(r)
	}
	return r, tilePitch(r, t.size, t.few())
}

// interleavedPitch returns a pitch that gives each column its own banks for the words that a warp of interleave_bytes gathers at one time.
func (t *tiling) interleavedPitch(src runs) int {
	words := intmath.CeilDiv(warpThreads, t.cols.count) | 1
	least := src.vectors*vectorBytes + vectorBytes*int(flag(src.stride%vectorBytes != 0))
	period := bankCycleBytes
	if t.cols.count >= warpThreads { // any odd number of words does it
		period = 8
	}
	return least + (4*words-least)&(period-1) + src.stride%4
}
