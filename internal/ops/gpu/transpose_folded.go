package gpu

import (
	"math"
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var foldedKernels = newTileKernels("transpose_folded")

// tryFolded takes the fastest axes of dst together as the columns of a transpose, if they follow each other there, and the first
// alone would make short misaligned runs. width is that of the words that the elements consist of.
func (c *stridedCopy) tryFolded(s *core.Stream, width int) (launched bool, err error) {
	rowAxis := slices.IndexFunc(c.axes[:c.rank], func(a axis) bool { return a.src == c.size })
	folded, length := 0, c.size
	for ; folded < rowAxis && c.axes[folded].dst == length; folded++ {
		length *= c.axes[folded].count
	}
	if folded < 2 || width > 2 || c.size > maxTileElement || c.axes[1].dst > maxFoldedRun || length < lineBytes ||
		c.src.Size() > math.MaxUint32 || c.count(folded) >= Index64From {
		return false, nil
	}
	var args transposeFoldedArgs
	cols := *c
	cols.rank = folded
	cols.describe(&args.cols)
	if c.src.Size() == c.size*c.count(c.rank) {
		args.innerBytes = uint32(max(c.src.Size()-3*vectorBytes, 0))
	}

	t := tiling{size: c.size, batch: *c, folded: true}
	rows := t.batch.remove(rowAxis)
	for range folded {
		t.batch.remove(0)
	}
	t.rows = dimension{count: rows.count, spacing: evenSpacing(rows.dst)}
	t.absorbBatchAxis(&t.rows, func(a axis) (int, int, bool) { return a.src, a.dst, true })
	if t.rows.count*t.size < minFoldedColumn {
		return false, nil
	}
	t.cols = dimension{count: c.count(folded), spacing: evenSpacing(intmath.RoundUp(t.rows.count*t.size+1, vectorBytes))} // any that is aligned, and not dense
	t.dstAlignMask, _ = t.batch.alignMasks()
	const offsetBytes = 4
	var cfg launchConfig
	for budget := t.budget(); cfg.blocks == 0 || cfg.sharedBytes > sharedLimit(s); budget /= 2 {
		t.shape(budget)
		cfg = t.plan(&args.tiles, minTileThreads, maxTileThreads)
		t.describeBatch(&args.tiles, &cfg, c.unalignedSegment(folded) > 0)
		cfg.sharedBytes += offsetBytes * (t.cols.tile + t.halo())
	}
	args.tiles.src, args.tiles.cols.step = c.src.Addr(), 0
	return true, launch(s, foldedKernels.choose(t.size, width, t.few()), cfg, &args, moves(&c.dst, &c.src))
}
