package ops

import (
	"math"

	"github.com/purecuda/purecuda/internal/core"
)

var transposeKernels, interleaveKernels = newTileKernels("transpose"), newTileKernels("interleave")

var skewedKernel = newKernel("transpose_skewed")

// suitsTiles reports whether a transpose gains from going through shared memory.
func suitsTiles(size int, rows, cols axis) bool {
	gappy := func(count, stride int) bool { return count*size < tinyColumn && stride != count*size }
	return size <= tileElement && rows.count*cols.count*size > tinyMatrix && !gappy(rows.count, cols.src) && !gappy(cols.count, rows.dst)
}

// A tiling cuts the matrices of a transpose into tiles.
type tiling struct {
	size               int
	rows, cols         axis
	dstGrain, srcGrain int // the bitwise or of the addresses of the matrices
	tileRows, tileCols int
	cut                int // the multiple of bytes at which the columns of dst are cut between tiles
	skewed             bool
}

// budget returns the size that a tile should have.
func (t *tiling) budget() int {
	short := min(t.rows.count, t.cols.count)
	if short >= 16 && (t.size <= fewBytes && t.size%4 != 0 || short*t.size < 2*lineBytes) {
		return 2 * tileBytes
	}
	return tileBytes
}

// shape sets the size of a tile: near square, or else all of the short side and as much of the other as fits.
func (t *tiling) shape(budget int) {
	// Tiles start at multiples of a sector, and span about a line if elements are small.
	unit := max(sectorBytes/alignment(t.size, sectorBytes), 1<<log2(max(lineBytes/t.size, 1)))
	fit := func(count, length int) int { return min(count, max(budget/length/unit, 1)*unit) }
	side := int(math.Sqrt(float64(budget / t.size)))
	short := func(count int) bool { return count <= side+side/2 && count*t.size*unit <= budget+budget/2 }
	switch rows, cols := t.rows.count, t.cols.count; {
	case rows <= cols && short(rows):
		t.tileRows = rows
		t.tileCols = fit(cols, rows*t.size+vectorBytes*int(flag(!t.denseSrc())))
	case short(cols):
		t.tileCols, t.tileRows = cols, fit(rows, cols*t.size)
	case t.size == 1 && (t.dstGrain|t.rows.dst)%vectorBytes != 0 && quadLanes > 0:
		t.skewed, t.cut, t.tileCols, t.tileRows = true, quadCut, quadLanes*vectorBytes-quadCut, evenly(rows, quadRows, sectorBytes)
	default:
		t.tileCols = evenly(cols, max(1<<log2(side), unit), unit)
		most := max(budget/(t.tileCols*t.size), 2)
		if most < unit {
			unit = 1
		}
		t.tileRows = evenly(rows, most/unit*unit, unit)
	}
}

// evenly returns the size of the fewest equal parts of n that are at most most, in whole units unless one part is all.
func evenly(n, most, unit int) int { return min(roundUp(ceilDiv(n, ceilDiv(n, most)), unit), n) }

// denseSrc and denseDst report whether a tile is one run on that side.
func (t *tiling) denseSrc() bool {
	return t.tileRows == t.rows.count && t.cols.src == t.rows.count*t.size
}
func (t *tiling) denseDst() bool {
	return t.tileCols == t.cols.count && t.rows.dst == t.cols.count*t.size
}

// dstRuns returns the runs that a block writes, and the multiple of bytes at which they are cut.
func (t *tiling) dstRuns() (r runs, cut int) {
	length := t.tileCols * t.size
	switch {
	case t.denseDst():
		return newRuns(1, t.tileRows*length, 0, t.dstGrain|t.tileRows*length), vectorBytes
	case t.tileCols == t.cols.count:
		return newRuns(t.tileRows, length, t.rows.dst, t.dstGrain|t.rows.dst), vectorBytes
	}
	return runs{t.tileRows, length / vectorBytes, t.rows.dst}, t.cut
}

// skew returns the most bytes by which the part of a run of dst that a block writes starts before its tile.
func (t *tiling) skew() int {
	if t.tileCols == t.cols.count {
		return 0
	}
	return t.cut - alignment(t.dstGrain|t.rows.dst, t.cut)
}

// srcRuns returns the runs that a block reads from that many columns, and their pitch in shared memory.
func (t *tiling) srcRuns(cols int) (r runs, pitch int) {
	length := t.tileRows * t.size
	if t.denseSrc() {
		return newRuns(1, cols*length, t.cols.src, t.srcGrain|length), length
	}
	grain := t.srcGrain | t.cols.src
	if t.tileRows < t.rows.count {
		grain |= length
	}
	r = newRuns(cols, length, t.cols.src, grain)
	return r, tilePitch(r, t.size)
}

// cut is Cut in ptx/transpose.cu.
type cut struct {
	step       uint64
	each       int32
	last       uint32
	rest       int32
	tileLength uint32
}

func newCut(count, each, tiles, size, stride int) cut {
	return cut{uint64(each * stride), int32(each), uint32(tiles - 1), int32(count - (tiles-1)*each), uint32(each * size)}
}

// transposeArgs is Transpose in ptx/transpose.cu.
type transposeArgs struct {
	dst, src            uint64
	tile                tile
	rows, cols          cut
	halo, dense         uint32
	width               smallDivisor
	group, down, groups divisor
	batch               axes
}

// launchTiles transposes the axis with that number and the first, for each index along the others.
func (m *move) launchTiles(s *core.Stream, rowAxis int) error {
	ragged := m.ragged(1) > 0
	rows, cols := m.remove(rowAxis), m.remove(0)
	t := tiling{size: m.size, rows: rows, cols: cols, cut: sectorBytes}
	t.dstGrain, t.srcGrain = m.grains()
	var args transposeArgs
	var g grid
	for budget := t.budget(); g.blocks == 0 || g.sharedBytes > sharedLimit(s); budget /= 2 {
		t.shape(budget)
		g = t.plan(&args)
	}
	args.tile.ragged = flag(ragged)
	g.blocks *= m.count(0, m.rank)
	args.dst, args.src = m.dst.Addr(), m.src.Addr()-uint64(int(args.halo)*cols.src)
	m.describe(&args.batch)
	kernels := transposeKernels
	if t.denseDst() {
		kernels = interleaveKernels
	}
	if t.skewed {
		return launch(s, skewedKernel, g, &args, writes(m.dst), reads(m.src))
	}
	return launch(s, kernels.choose(t.size, t.dstGrain|t.srcGrain|rows.dst|cols.src), g, &args, writes(m.dst), reads(m.src))
}

// plan fills in the tiling's part of the arguments, and returns the grid for one matrix.
func (t *tiling) plan(args *transposeArgs) grid {
	halo := ceilDiv(t.skew(), t.size)
	dst, cut := t.dstRuns()
	src, pitch := t.srcRuns(t.tileCols + halo)
	var threads int
	args.tile, threads = newTile(dst, src, t.size, pitch, mostThreads)
	args.tile.mask, args.tile.cutEnds = uint32(cut-1), flag(cutsSectors(t.dstGrain|t.rows.dst|t.cols.count*t.size))
	args.halo, args.dense, args.width = uint32(halo), flag(t.denseSrc()), newSmallDivisor(t.tileCols)

	down, across := ceilDiv(t.rows.count, t.tileRows), ceilDiv(t.cols.count+halo, t.tileCols)
	args.rows = newCut(t.rows.count, t.tileRows, down, t.size, t.rows.dst)
	args.cols = newCut(t.cols.count, t.tileCols, across, t.size, t.cols.src)
	// dst is best written in order. But with few tiles down, neighbours there share a good part of their sectors of src.
	groups := ceilDiv(across, 512)
	if down <= 16 {
		groups = ceilDiv(across, 32)
	}
	group := ceilDiv(across, groups)
	args.group, args.down, args.groups = newDivisor(group), newDivisor(down), newDivisor(groups)
	return grid{group * down * groups, threads, sharedBytes((t.tileCols + max(halo, t.cut*int(flag(t.skewed)))) * pitch)}
}
