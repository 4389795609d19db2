package ops

import "github.com/purecuda/purecuda/internal/core"

// These agree with ptx/target.cuh and ptx/vector.cuh.
const (
	targetThreads = 256
	vectorBytes   = 16
)

// Memory moves in sectors, and a warp's access is fastest within one line.
const sectorBytes, lineBytes, warpThreads = 32, 128, 32

// wideFrom is the number of threads, or of bytes in a column or a stride, from which kernels count in 64 bits.
// It leaves room for the spare threads of the last block. Tests lower it.
var wideFrom = 1<<31 - 1<<24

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
	lanes := min(units, ceilDiv(band, s.unit))
	// The cache is slow at parts of a sector. If the threads follow memory, gaps and all, one warp writes all of each.
	if stride := int(t.stride); lanes == units && stride > 0 && stride <= int(t.length)+coveredGap(int(t.length), s.unit) {
		lanes = stride / s.unit
	}
	lead := leadThreads(t.base, s.unit)
	abreast := columnsAbreast(lanes, cols, s.steps, lead)
	groups := ceilDiv(cols, abreast*s.steps)
	t.across, t.mask, t.lead, t.step, t.middleBytes = 1, 0, uint32(lead), uint64(abreast), 0
	t.middleCols, t.upperCols, t.bandBytes = 1, uint32(abreast*s.steps), uint64(lanes*s.unit)
	return t.count(s, lanes, abreast, groups, ceilDiv(units, lanes))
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
	return min(abreast, ceilDiv(cols, steps))
}

// stepAlong has each thread write several places in one column. A step is about lanes units, and is a multiple of
// period bytes. Steps start at multiples of cut in memory; cut divides period. band is as for stepAcross.
func (t *target) stepAlong(s stroke, lanes, period, cut, band int) grid {
	units := ceilDiv(int(t.length)+cut-t.alignment(cut), s.unit)
	lanes = roundUp(min(lanes, ceilDiv(band, s.unit*s.steps)), period/s.unit)
	pieces := ceilDiv(units, lanes*s.steps)
	lanes = roundUp(ceilDiv(units, pieces*s.steps), period/s.unit)
	pieceBytes := lanes * s.steps * s.unit
	pieces = ceilDiv(units, lanes*s.steps)
	bands := ceilDiv(pieces, ceilDiv(band, pieceBytes))
	pieces = ceilDiv(pieces, bands)
	t.mask, t.step = uint32(cut-1), uint64(lanes*s.unit)
	t.upperCols, t.middleBytes, t.bandBytes = 1, uint64(pieceBytes), uint64(pieces*pieceBytes)
	return t.count(s, lanes, pieces, int(t.cols), bands)
}

// count sets the digits of a thread's number, and returns a grid that has them all.
func (t *target) count(s stroke, lanes, middle, upper, bands int) grid {
	t.lanes, t.middle, t.upper = newDivisor(lanes), newDivisor(middle), newDivisor(upper)
	t.steps = uint32(s.steps)
	threads := lanes * middle * upper * bands
	t.wide = flag(max(threads, int(t.bandBytes)*bands, int(t.length), int(t.stride), int(t.cols)) >= wideFrom)
	t.threads = uint64(threads)
	return linear(threads + int(t.lead))
}

func linear(threads int) grid {
	return grid{blocks: ceilDiv(threads, targetThreads), threads: targetThreads}
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}
