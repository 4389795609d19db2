package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	transposeKernels      = newTileKernels("transpose")
	oddPitchKernel        = newKernel("transpose_odd")
	interleaveBytesKernel = newKernel("interleave_bytes")
	interleaveKernels     = newTileKernels("interleave")
	narrowKernels         = [2]kernel{newKernel("transpose_narrow_1"), newKernel("transpose_narrow_2")}
	// skewedKernels are for an even and an odd stride in src.
	skewedKernels = [2]kernel{newKernel("transpose_skewed"), newKernel("transpose_skewed_odd")}
)

// newTileAxis describes a dimension that has that many tiles, of elements of that size.
func newTileAxis(d dimension, tiles, size int) tileAxis {
	return tileAxis{
		step: uint64(d.offset(d.tile)), bytes: uint32(d.tile * size),
		perTile: int32(d.tile), lastTile: uint32(tiles - 1), inLastTile: int32(d.count - (tiles-1)*d.tile),
	}
}

// launch transposes each matrix of the batch. prefetchEnds says that columns of dst share sectors with gaps.
func (t *tiling) launch(s *core.Stream, prefetchEnds bool) error {
	var args transposeArgs
	var cfg launchConfig
	for budget := t.budget(); cfg.blocks == 0 || cfg.sharedBytes > sharedLimit(s); budget /= 2 {
		t.shape(budget)
		cfg = t.plan(&args, t.leastThreads(), maxTileThreads)
	}
	if t.interleavesBytes() {
		args.groupRows = uint32(t.interleavedRows(cfg.threads))
	}
	t.describeBatch(&args, &cfg, prefetchEnds)
	args.blocksAhead = uint32(skewedBlocks * s.Device().Properties().Multiprocessors)
	return launch(s, t.kernel(), cfg, &args, moves(&t.batch.dst, &t.batch.src))
}

// leastThreads returns the fewest threads in a block. transpose_narrow needs one for each word in a column of dst.
func (t *tiling) leastThreads() int {
	if !t.narrow() {
		return minTileThreads
	}
	length := t.cols.count * t.size
	return max(min(t.rows.tile*length/narrowThreadBytes, narrowThreads), length/t.width(), minTileThreads)
}

// interleavedRows returns the rows in a group of interleave_bytes, which gives most of that many threads a word.
func (t *tiling) interleavedRows(threads int) int {
	length := t.cols.count * t.size
	fit := 4 * threads / length
	// Warps share no sector if groups are whole sectors.
	if unit := sectorBytes / alignment(length, sectorBytes); fit >= unit && fit%unit <= fit/4 {
		return fit - fit%unit
	}
	unit := 4 / alignment(length, 4)
	return max(fit-fit%unit, unit)
}

// describeBatch extends the arguments and the launch for one matrix to the whole batch.
func (t *tiling) describeBatch(args *transposeArgs, cfg *launchConfig, prefetchEnds bool) {
	batch := &t.batch
	cfg.blocks *= batch.count(batch.rank)
	batch.describe(&args.batch)
	args.dst, args.src = batch.dst.Addr(), batch.src.Addr()-uint64(t.cols.offset(int(args.halo)))
	args.tile.prefetchEnds(prefetchEnds, t.cols.count*t.size)
	srcCols := t.cols
	srcCols.count -= t.zeroCols
	args.srcCols = newTileAxis(srcCols, intmath.CeilDiv(srcCols.count+int(args.halo), srcCols.tile), t.size)
	args.firstPadded, args.sharedBytes = math.MaxUint32, uint32(cfg.sharedBytes)
	if t.zeroCols > 0 {
		args.firstPadded = uint32(srcCols.count / srcCols.tile)
	}
}

func (t *tiling) kernel() kernel {
	alignMask := t.alignMask()
	switch {
	case t.skewed:
		return skewedKernels[t.cols.stride%2]
	case t.interleavesBytes():
		return interleaveBytesKernel
	case t.denseDst():
		return interleaveKernels.choose(t.size, alignMask, false)
	case t.narrow():
		return narrowKernels[log2(t.width())]
	case t.size == 1 && t.cols.stride%2 == 1:
		return oddPitchKernel
	}
	return transposeKernels.choose(t.size, alignMask, t.few())
}

// plan fills in the tiling's part of the arguments, and returns the launch for one matrix, with least to most threads.
func (t *tiling) plan(args *transposeArgs, least, most int) launchConfig {
	halo := t.halo()
	dst, cut := t.dstRuns()
	src, pitch := t.srcRuns(t.cols.tile + halo)
	var threads int
	args.tile, threads = newTileLayout(dst, src, t.size, pitch, least, most)
	args.tile.cutMask, args.tile.partialEnds = uint32(cut-1), flag(cutsSectors(t.dstAlignMask|t.rows.alignMask()|t.cols.count*t.size))
	args.halo, args.dense, args.width = uint32(halo), flag(t.denseSrc()), newSmallDivisor(t.cols.tile)
	args.gapless = flag(!t.denseSrc() && t.cols.spacing == evenSpacing(t.rows.count*t.size) && t.rows.count*t.size >= vectorBytes)

	down, across := intmath.CeilDiv(t.rows.count, t.rows.tile), intmath.CeilDiv(t.cols.count+halo, t.cols.tile)
	args.rows, args.cols = newTileAxis(t.rows, down, t.size), newTileAxis(t.cols, across, t.size)
	groups := intmath.CeilDiv(across, t.group(down))
	group := intmath.CeilDiv(across, groups)
	args.group, args.down, args.groups = newDivisor(group), newDivisor(down), newDivisor(groups)

	held := t.cols.tile + halo
	if t.skewed {
		held = skewedCols + sectorBytes // every lane loads its columns, used or not
	}
	return launchConfig{group * down * groups, threads, sharedBytes(held * pitch)}
}

// group returns the most tiles that blocks go across before they go down. dst is best written in order. But with
// few tiles down, neighbours there share a good part of their sectors of src; and many long runs of src that
// are a large power of two apart fall into the same channels of memory.
func (t *tiling) group(down int) int {
	if down <= 16 || t.size >= vectorBytes && t.cols.stride%(64<<10) == 0 {
		return narrowGroup
	}
	return wideGroup
}
