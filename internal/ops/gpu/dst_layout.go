package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// A threadWork is what one thread writes: a word of unit bytes at each of its steps.
type threadWork struct{ unit, steps int }

// describe starts a layout of dst. One of the step methods must then lay threads over it; see DstLayout in ptx/dst_layout.cuh.
func (l *dstLayout) describe(dst *core.Matrix) {
	l.base, l.stride, l.length, l.cols = dst.Mem.Addr(), uint64(pitch(dst)), uint64(height(dst)), uint64(dst.Cols)
	l.prefetchEnds = flag(sharesSectors(dst))
}

// sharesSectors reports whether columns of m may end in sectors that they share with a gap.
func sharesSectors(m *core.Matrix) bool {
	return !dense(m) && cutsSectors(int(m.Mem.Addr())|pitch(m)|height(m))
}

// alignment returns the alignment of every column's start, up to limit.
func (l *dstLayout) alignment(limit int) int { return alignment(int(l.base|l.stride), limit) }

// singleBand returns the bytes in a band that holds all of a column, however it is aligned.
func (l *dstLayout) singleBand() int { return 2 * (int(l.length) + lineBytes) }

// stepAcross has each thread write the same place in several columns.
// band is the bytes in a band of one column.
func (l *dstLayout) stepAcross(work threadWork, band int) launchConfig {
	units, cols := int(l.length)/work.unit, int(l.cols)
	inner := min(units, intmath.CeilDiv(band, work.unit))
	// The cache is slow when two warps write parts of one sector. Giving short gaps idle threads keeps each sector in one warp.
	if stride := int(l.stride); inner == units && stride > 0 && stride <= int(l.length)+coveredGap(int(l.length), work.unit) {
		inner = stride / work.unit
	}
	padding := paddingThreads(l.base, work.unit)
	perStep := columnsPerStep(inner, cols, work, padding)
	groups := intmath.CeilDiv(cols, perStep*work.steps)
	l.across, l.startMask, l.padThreads, l.step, l.middleBytes = 1, 0, uint32(padding), uint64(perStep), 0
	l.middleCols, l.outerCols, l.bandBytes = 1, uint32(perStep*work.steps), uint64(inner*work.unit)
	return l.setRanges(work, inner, perStep, groups, intmath.CeilDiv(units, inner))
}

// coveredGap returns the longest gap after a column that is worth idle threads. Small words need nearly every thread for speed.
func coveredGap(length, unit int) int {
	if unit < 4 {
		return length / 8
	}
	return length
}

// paddingThreads returns how many threads must come before one that writes at addr for its warp to be aligned.
func paddingThreads(addr uint64, unit int) int {
	return int(addr%lineBytes) >> log2(unit) % warpThreads
}

// columnsPerStep returns how many columns, of that many threads each, make one step. A step is whole warps. With
// padding threads its first and last warp are shared with other steps, so it is made several warps long.
func columnsPerStep(inner, cols int, work threadWork, padding int) int {
	perStep := warpThreads / alignment(inner, warpThreads)
	switch {
	case work.unit >= 8: // memory is faster when a block writes one piece of it at a time
		perStep = max(perStep, wideStepThreads>>log2(inner))
	case padding > 0:
		perStep = max(perStep, minStepThreads>>log2(inner))
	}
	return min(perStep, intmath.CeilDiv(cols, work.steps))
}

// stepAlong has each thread write several places in one column. A step is about inner words, and is a multiple of
// period bytes. Steps start at multiples of cut in memory; cut divides period. band is as for stepAcross.
func (l *dstLayout) stepAlong(work threadWork, inner, period, cut, band int) launchConfig {
	units := intmath.CeilDiv(int(l.length)+cut-l.alignment(cut), work.unit)
	inner = intmath.RoundUp(min(inner, intmath.CeilDiv(band, work.unit*work.steps)), period/work.unit)
	pieces := intmath.CeilDiv(units, inner*work.steps)
	inner = intmath.RoundUp(intmath.CeilDiv(units, pieces*work.steps), period/work.unit)
	pieceBytes := inner * work.steps * work.unit
	pieces = intmath.CeilDiv(units, inner*work.steps)
	bands := intmath.CeilDiv(pieces, intmath.CeilDiv(band, pieceBytes))
	pieces = intmath.CeilDiv(pieces, bands)
	l.startMask, l.step = uint32(cut-1), uint64(inner*work.unit)
	l.outerCols, l.middleBytes, l.bandBytes = 1, uint64(pieceBytes), uint64(pieces*pieceBytes)
	return l.setRanges(work, inner, pieces, int(l.cols), bands)
}

// setRanges sets the range of each coordinate of a thread, and returns a launch with a thread for every combination.
func (l *dstLayout) setRanges(work threadWork, inner, middle, outer, bands int) launchConfig {
	l.inner, l.middle, l.outer = newDivisor(inner), newDivisor(middle), newDivisor(outer)
	l.steps = uint32(work.steps)
	threads := inner * middle * outer * bands
	l.index64 = flag(max(threads, int(l.bandBytes)*bands, int(l.length), int(l.stride), int(l.cols)) >= Index64From)
	l.threads = uint64(threads)
	return remapLaunch(threads + int(l.padThreads))
}

// remapLaunch returns a launch of a remap kernel with at least that many threads.
func remapLaunch(threads int) launchConfig {
	return launchConfig{blocks: intmath.CeilDiv(threads, remapThreads), threads: remapThreads}
}

// stepWords lays threads that write words of that width over l.
func (l *dstLayout) stepWords(width int, access accessPattern) launchConfig {
	work, length := wordWork(width), int(l.length)
	if access.scattered && !access.ordered && access.run == width {
		// With more in flight, threads that are far apart in src compete for the cache.
		if work.steps = scatteredSteps; width <= 2 {
			work.steps *= 2
		}
		if access.near {
			work.steps = min(2*work.steps, wordWork(width).steps)
		}
	}
	if width == vectorBytes {
		work.steps = min(work.steps, vectorSteps)
	}
	// Stepping across consults the map of rows only once, but cannot line each column's stores up with memory.
	short := length <= min(access.band, acrossWords*width) || access.band <= acrossWords*width && l.alignment(sectorBytes) == sectorBytes
	if int(l.cols) >= work.steps && short {
		return l.stepAcross(work, access.band)
	}
	cut := sectorBytes
	if min(length, access.band) >= lineBytes*work.steps*width {
		cut = min(lineBytes, warpThreads*width)
	}
	return l.stepAlong(work, warpThreads, cut, cut, access.band)
}

// stepByPeriodOffset lays the threads of a long kernel over l so that a piece of the period goes to all its places
// before the next piece does. Then a src that no cache holds is still read only once.
func (l *dstLayout) stepByPeriodOffset(period int) launchConfig {
	const inner = remapThreads // no block has idle threads
	piece := inner * longWork.steps * vectorBytes
	bands := intmath.CeilDiv(period, piece)
	l.startMask, l.step, l.outerCols = lineBytes-1, inner*vectorBytes, 1
	l.middleBytes, l.bandBytes = uint64(bands*piece), uint64(piece)
	return l.setRanges(longWork, inner, intmath.CeilDiv(int(l.length)+lineBytes, bands*piece), int(l.cols), bands)
}

// stepRepeats lays threads over l that each store one vector many times, if its columns repeat often enough.
func (l *dstLayout) stepRepeats(period int) (launchConfig, bool) {
	for _, cut := range [...]int{lineBytes, sectorBytes} {
		step := period * (cut / alignment(period, cut))
		if int(l.length) >= max(step*minRepeats, vectorColumn) {
			steps := repeatSteps
			if repeats := intmath.CeilDiv(int(l.length)+cut, step); (step >= warpThreads*vectorBytes || period%4 != 0) && repeats > steps {
				steps = intmath.CeilDiv(repeats, repeats/steps) // so that no thread gathers a vector for the last one or two alone
			}
			return l.stepAlong(threadWork{vectorBytes, steps}, warpThreads, step, cut, 2*int(l.length)), true
		}
	}
	return launchConfig{}, false
}
