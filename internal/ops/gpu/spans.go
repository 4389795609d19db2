package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// maxSpanBytes keeps the offsets within a span, and the threads of a launch, to 31 bits.
const maxSpanBytes = 1 << 30

// spanCols returns the fewest columns of dst that are whole periods of that many, and after which its addresses have the same alignment again.
// That is to a sector if there are then enough spans, and otherwise to a word.
func spanCols(dst *core.Matrix, period int) int {
	cols := period * sectorBytes / alignment(period*pitch(dst), sectorBytes)
	if dst.Cols >= minSpans*cols {
		return cols
	}
	return period * 4 / alignment(period*pitch(dst), 4)
}

// repeatsAcross reports whether dst has enough spans, for columns that repeat with that period.
func repeatsAcross(dst *core.Matrix, period int) bool {
	cols := spanCols(dst, period)
	return dst.Cols >= minSpans*cols && cols*(height(dst)+2*burstBytes) <= maxSpanBytes
}

// describe cuts dst into spans, and returns the launch that covers them; see ptx/repeat_across.cuh.
func (l *spans) describe(dst *core.Matrix, period int) launchConfig {
	length, cols := height(dst), spanCols(dst, period)
	stride := max(pitch(dst), length)
	// The end of a span may cut a warp, so it should have several.
	cols *= max(min(spanBytes/min(stride, length+burstBytes), dst.Cols/minSpans)/cols, 1)
	ranges, rangeCols, rangeStride := 1, cols, stride
	if stride > length+burstBytes {
		ranges, rangeCols, rangeStride = cols, 1, length
	}
	lead := sectorBytes - alignment(int(dst.Mem.Addr())|rangeCols*stride, sectorBytes)
	rangeThreads := intmath.RoundUp(lead+(rangeCols-1)*rangeStride+length, sectorBytes) / 4
	count, threads := dst.Cols/cols, intmath.RoundUp(ranges*rangeThreads, warpThreads)
	steps := max(min(spanSteps<<flag(dense(dst)), threads*count/minSpanThreads), threads*count/maxSpanBytes+1)
	groups := intmath.CeilDiv(count+1, steps)
	l.base, l.count, l.step, l.rangeStep = dst.Mem.Addr(), uint64(count), uint64(cols*stride), uint64(rangeCols*stride)
	l.threads, l.rangeThreads, l.stride = newDivisor(threads), newDivisor(rangeThreads), newDivisor(rangeStride)
	l.ranges, l.length, l.rangeCols, l.restCols = uint32(ranges), uint32(length), uint32(rangeCols), uint32(dst.Cols%cols)
	l.steps, l.prefetchEnds = uint32(intmath.CeilDiv(count+1, groups)), flag(sharesSectors(dst))
	return remapLaunch(threads * groups)
}
