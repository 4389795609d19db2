package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// These agree with ptx/target.cuh and ptx/vector.cuh.
const (
	targetThreads = 256
	vectorBytes   = 16
)

// Memory moves in sectors, and a warp's access is fastest within one line.
const sectorBytes, lineBytes, warpThreads = 32, 128, 32

// target is Target in ptx/target.cuh.
type target struct {
	base, stride, length, cols uint64
	threads                    uint64
	lanes, middle, upper       divisor
	middleBytes, bandBytes     uint64
	step                       uint64
	middleCols, upperCols      uint32
	mask, lead, steps          uint32
	across, ragged, wide       uint32
}

// A stroke is the work of one thread: so many units, each that many bytes.
type stroke struct{ unit, steps int }

func newTarget(dst *core.Matrix) target {
	t := target{base: dst.Mem.Addr(), stride: uint64(pitch(dst)), length: uint64(height(dst)), cols: uint64(dst.Cols)}
	t.ragged = flag(!dst.Dense() && cutsSectors(int(t.base|t.stride|t.length)))
	return t
}

// cutsSectors reports whether addresses that are sums of the numbers in a bitwise or may lie inside a sector.
func cutsSectors(grain int) bool { return grain%sectorBytes != 0 }

// alignment returns the alignment of every column's start, up to most.
func (t *target) alignment(most int) int { return alignment(int(t.base|t.stride), most) }

// stepAcross has each thread write the same place in several columns.
// All columns get their first band bytes before any gets more.
func (t *target) stepAcross(s stroke, band int) grid {
	units, cols := int(t.length)/s.unit, int(t.cols)
	lanes := min(units, intmath.CeilDiv(band, s.unit))
	// The cache is slow at parts of a sector. If the threads follow memory, gaps and all, one warp writes all of each.
	if stride := int(t.stride); lanes == units && stride > 0 && stride <= int(t.length)+coveredGap(int(t.length), s.unit) {
		lanes = stride / s.unit
	}
	lead := leadThreads(t.base, s.unit)
	abreast := columnsAbreast(lanes, cols, s.steps, lead)
	groups := intmath.CeilDiv(cols, abreast*s.steps)
	t.across, t.mask, t.lead, t.step, t.middleBytes = 1, 0, uint32(lead), uint64(abreast), 0
	t.middleCols, t.upperCols, t.bandBytes = 1, uint32(abreast*s.steps), uint64(lanes*s.unit)
	return t.count(s, lanes, abreast, groups, intmath.CeilDiv(units, lanes))
}

// coveredGap returns the longest gap after a column that is worth idle threads. Narrow words have none to spare.
func coveredGap(length, unit int) int {
	if unit < 4 {
		return length / 8
	}
	return length
}

// leadThreads returns how many threads must come before one that writes at addr for its warp to be aligned.
func leadThreads(addr uint64, unit int) int {
	return int(addr%lineBytes) >> log2(unit) % warpThreads
}

// columnsAbreast returns how many columns of that many lanes make one step. That is whole warps, and with
// threads in the lead, which split the first and the last warp, it is several.
func columnsAbreast(lanes, cols, steps, lead int) int {
	abreast := warpThreads / alignment(lanes, warpThreads)
	if lead > 0 {
		abreast = max(abreast, abreastThreads>>log2(lanes))
	}
	return min(abreast, intmath.CeilDiv(cols, steps))
}

// stepAlong has each thread write several places in one column. A step is about lanes units, and is a multiple of
// period bytes. Steps start at multiples of cut in memory; cut divides period. band is as for stepAcross.
func (t *target) stepAlong(s stroke, lanes, period, cut, band int) grid {
	units := intmath.CeilDiv(int(t.length)+cut-t.alignment(cut), s.unit)
	lanes = intmath.RoundUp(min(lanes, intmath.CeilDiv(band, s.unit*s.steps)), period/s.unit)
	pieces := intmath.CeilDiv(units, lanes*s.steps)
	lanes = intmath.RoundUp(intmath.CeilDiv(units, pieces*s.steps), period/s.unit)
	pieceBytes := lanes * s.steps * s.unit
	pieces = intmath.CeilDiv(units, lanes*s.steps)
	bands := intmath.CeilDiv(pieces, intmath.CeilDiv(band, pieceBytes))
	pieces = intmath.CeilDiv(pieces, bands)
	t.mask, t.step = uint32(cut-1), uint64(lanes*s.unit)
	t.upperCols, t.middleBytes, t.bandBytes = 1, uint64(pieceBytes), uint64(pieces*pieceBytes)
	return t.count(s, lanes, pieces, int(t.cols), bands)
}

// count sets the digits of a thread's number, and returns a grid that has them all.
func (t *target) count(s stroke, lanes, middle, upper, bands int) grid {
	t.lanes, t.middle, t.upper = newDivisor(lanes), newDivisor(middle), newDivisor(upper)
	t.steps = uint32(s.steps)
	threads := lanes * middle * upper * bands
	t.wide = flag(max(threads, int(t.bandBytes)*bands, int(t.length), int(t.stride), int(t.cols)) >= Index64From)
	t.threads = uint64(threads)
	return linear(threads + int(t.lead))
}

func linear(threads int) grid {
	return grid{blocks: intmath.CeilDiv(threads, targetThreads), threads: targetThreads}
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// stepWords lays threads that write words of that width over t.
func (t *target) stepWords(width int, x texture) grid {
	s, length := wordStroke(width), int(t.length)
	if x.scattered && x.run == width {
		// With more in flight, threads that are far apart in src compete for the cache.
		if s.steps = scatteredSteps; width <= 2 {
			s.steps *= 2
		}
	}
	// Stepping across consults the map of rows only once, but cannot line each column's stores up with memory.
	short := length <= min(x.band, acrossWords*width) || x.band <= acrossWords*width && t.alignment(sectorBytes) == sectorBytes
	if int(t.cols) >= s.steps && short {
		return t.stepAcross(s, x.band)
	}
	cut := sectorBytes
	if min(length, x.band) >= lineBytes*s.steps*width {
		cut = min(lineBytes, warpThreads*width)
	}
	return t.stepAlong(s, warpThreads, cut, cut, x.band)
}

// stepPhases lays the threads of a long kernel over t so that a piece of the period goes to all its places
// before the next piece does. Then a src that no cache holds is still read only once.
func (t *target) stepPhases(period int) grid {
	const lanes = targetThreads // no block has spare threads
	piece := lanes * longStroke.steps * vectorBytes
	bands := intmath.CeilDiv(period, piece)
	t.mask, t.step, t.upperCols = lineBytes-1, lanes*vectorBytes, 1
	t.middleBytes, t.bandBytes = uint64(bands*piece), uint64(piece)
	return t.count(longStroke, lanes, intmath.CeilDiv(int(t.length)+lineBytes, bands*piece), int(t.cols), bands)
}

// stepRepeats lays threads over t that each store one vector many times, if its columns repeat often enough.
func (t *target) stepRepeats(period int) (grid, bool) {
	for _, cut := range [...]int{lineBytes, sectorBytes} {
		step := period * (cut / alignment(period, cut))
		if int(t.length) >= max(step*leastRepeats, vectorColumn) {
			return t.stepAlong(stroke{vectorBytes, repeatSteps}, warpThreads, step, cut, 2*int(t.length)), true
		}
	}
	return grid{}, false
}
