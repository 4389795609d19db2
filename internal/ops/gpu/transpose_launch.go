package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	transposeKernels  = newTileKernels("transpose")
	interleaveKernels = newTileKernels("interleave")
	narrowKernels     = [2]kernel{newKernel("transpose_narrow_1"), newKernel("transpose_narrow_2")}
	// skewedKernels are for an even and an odd stride in src.
	skewedKernels = [2]kernel{newKernel("transpose_skewed"), newKernel("transpose_skewed_odd")}
)

// cut is Cut in ptx/corner.cuh.
type cut struct {
	step       uint64
	each       int32
	last       uint32
	rest       int32
	tileLength uint32
}

func newCut(d dimension, tiles, size int) cut {
	return cut{uint64(d.offset(d.tile)), int32(d.tile), uint32(tiles - 1), int32(d.count - (tiles-1)*d.tile), uint32(d.tile * size)}
}

// transposeArgs is Transpose in ptx/corner.cuh.
type transposeArgs struct {
	dst, src             uint64
	tile                 tile
	rows, cols           cut
	halo, dense, gapless uint32
	width                smallDivisor
	group, down, groups  divisor
	batch                axes
}

// launch transposes each matrix of the batch. ragged is as in a target.
func (t *tiling) launch(s *core.Stream, ragged bool) error {
	var args transposeArgs
	var g grid
	for budget := t.budget(); g.blocks == 0 || g.sharedBytes > sharedLimit(s); budget /= 2 {
		t.shape(budget)
		least := leastThreads
		if t.narrow() {
			least = narrowThreads
		}
		g = t.plan(&args, least, mostThreads)
	}
	batch := &t.batch
	g.blocks *= batch.count(0, batch.rank)
	batch.describe(&args.batch)
	args.dst, args.src = batch.dst.Addr(), batch.src.Addr()-uint64(t.cols.offset(int(args.halo)))
	args.tile.ragged = flag(ragged)
	return launch(s, t.kernel(), g, &args, writes(batch.dst), reads(batch.src))
}

func (t *tiling) kernel() kernel {
	grain := t.grain()
	switch {
	case t.skewed:
		return skewedKernels[t.cols.stride%2]
	case t.denseDst():
		return interleaveKernels.choose(t.size, grain)
	case t.narrow():
		return narrowKernels[log2(t.width())]
	}
	return transposeKernels.choose(t.size, grain)
}

// plan fills in the tiling's part of the arguments, and returns the grid for one matrix, with least to most threads.
func (t *tiling) plan(args *transposeArgs, least, most int) grid {
	halo := t.halo()
	dst, cut := t.dstRuns()
	src, pitch := t.srcRuns(t.cols.tile + halo)
	var threads int
	args.tile, threads = newTile(dst, src, t.size, pitch, least, most)
	args.tile.mask, args.tile.cutEnds = uint32(cut-1), flag(cutsSectors(t.dstGrain|t.rows.grain()|t.cols.count*t.size))
	args.halo, args.dense, args.width = uint32(halo), flag(t.denseSrc()), newSmallDivisor(t.cols.tile)
	args.gapless = flag(!t.rows.whole() && t.cols.spacing == evenSpacing(t.rows.count*t.size) && t.rows.count*t.size >= vectorBytes)

	down, across := intmath.CeilDiv(t.rows.count, t.rows.tile), intmath.CeilDiv(t.cols.count+halo, t.cols.tile)
	args.rows, args.cols = newCut(t.rows, down, t.size), newCut(t.cols, across, t.size)
	groups := intmath.CeilDiv(across, t.group(down))
	group := intmath.CeilDiv(across, groups)
	args.group, args.down, args.groups = newDivisor(group), newDivisor(down), newDivisor(groups)

	held := t.cols.tile + halo
	if t.skewed {
		held = skewedCols + sectorBytes // every lane loads its columns, used or not
	}
	return grid{group * down * groups, threads, sharedBytes(held * pitch)}
}

// group returns the most tiles that blocks go across before they go down. dst is best written in order. But with
// few tiles down, neighbours there share a good part of their sectors of src; and many long runs of src that
// are a large power of two apart crowd into the same channels of memory.
func (t *tiling) group(down int) int {
	if down <= 16 || t.size >= vectorBytes && t.cols.stride%(64<<10) == 0 {
		return narrowGroup
	}
	return wideGroup
}
