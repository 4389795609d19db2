package gpu

import "github.com/purecuda/purecuda/internal/core"

var selectFromTileKernels = newTileKernels("select_from_tile")

// tryWholeColumns launches select_from_tile, if shared memory holds enough columns of src for whole sectors of dst.
func (sel *selection) tryWholeColumns(s *core.Stream, m selectSource) (launched bool, err error) {
	dst, src, size := sel.dst, sel.src, sel.src.Elem
	if src.Empty() || !sel.readsMostOfColumn() || size > maxTileElement || height(src) > maxSharedBytes || dst.Cols > max(4*src.Rows, lineBytes) {
		return false, nil
	}
	// Whole sectors are picked as fast without a tile. So is anything but many misaligned bytes, if gaps give src many edges.
	width, most := alignment(size|int(dst.Mem.Addr()|src.Mem.Addr()), vectorBytes), 2*dst.Cols >= src.Rows
	manyEdges := !dense(src) && height(src) < vectorColumn
	if width == vectorBytes && size >= sectorBytes || manyEdges && (width > 1 || dst.Cols*size < sectorBytes || !most && size > 1) {
		return false, nil
	}
	t := tiling{size: size, picked: dst.Cols, dstAlignMask: int(dst.Mem.Addr()), srcAlignMask: int(src.Mem.Addr())}
	t.batch.start(&dst.Mem, &src.Mem, size)
	t.rows = dimension{src.Rows, evenSpacing(pitch(dst)), src.Rows}
	t.cols = dimension{count: src.Cols, spacing: evenSpacing(pitch(src))}
	unit := t.sectorUnit(1)
	args := selectFromTileArgs{picks: m, count: uint32(dst.Cols)}
	wanted := max(2*tileBytes/(height(src)+vectorBytes*int(flag(!t.denseSrc()))), lineBytes*int(flag(most))/size)
	for t.cols.tile = max(wanted/unit, 1) * unit; t.cols.tile > 0; t.cols.tile = t.cols.tile / unit / 2 * unit {
		if t.cols.tile >= src.Cols {
			continue
		}
		limit := sharedLimit(s)
		if t.cols.tile == unit {
			limit = soleBlockLimit(s)
		}
		if cfg := t.plan(&args.tiles, minTileThreads, maxTileThreads); cfg.sharedBytes <= limit {
			t.describeBatch(&args.tiles, &cfg, sharesSectors(dst))
			return true, launch(s, selectFromTileKernels.choose(size, t.alignMask(), false), cfg, &args, sel.operands())
		}
	}
	return false, nil
}
