package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// selectTiledKernels exist only for small elements.
var selectTiledKernels = &tileKernels{
	of1: newKernel("select_tiled_1"), of2: newKernel("select_tiled_2"), of4: newKernel("select_tiled_4"), ofFew: newKernel("select_tiled_few"),
}

// tileWord returns the size of the words in which a tile's elements are read, or 0 if no kernel reads them.
func (sel *selection) tileWord() int {
	size, alignMask := sel.dst.Elem, int(sel.dst.Mem.Addr()|sel.src.Mem.Addr())
	switch {
	case (size == 1 || size == 2 || size == 4) && alignMask%size == 0:
		return size
	case size >= 3 && size <= fewBytes && (size|alignMask)%4 != 0:
		return 1
	}
	return 0
}

// gainsFromTiles reports whether SelectRowsTransposed takes several elements from each line of short columns.
func (sel *selection) gainsFromTiles() bool {
	length := height(sel.src)
	return sel.dst.Mem.Size() > smallCopy && sel.src.Cols > lineBytes && sel.tileWord() > 0 &&
		length <= maxTiledColumn && sel.dst.Cols >= max(minTiledRows, length/sectorBytes)
}

// launchTiles plans a transpose of the matrix of the chosen rows, as if that had aligned columns with gaps.
func (sel *selection) launchTiles(s *core.Stream, m selectSource) error {
	size, chosen, word := sel.dst.Elem, sel.dst.Cols, sel.tileWord()
	t := tiling{size: size, dstAlignMask: int(sel.dst.Mem.Addr())}
	t.rows = dimension{chosen, evenSpacing(pitch(sel.dst)), evenPart(chosen, min(lineBytes*word, 2*lineBytes)/size, 1)}
	t.cols = dimension{count: sel.src.Cols, spacing: evenSpacing(intmath.RoundUp(chosen*size+1, vectorBytes))}
	unit := intmath.RoundUp(lineBytes/size, sectorBytes) // elements that are whole sectors, and a line or more
	args := selectTiledArgs{srcMap: selectTransposedMap{m}, columnWords: newSmallDivisor(t.rows.tile * size / word)}
	var cfg launchConfig
	for budget := tileBytes << flag(size < 4); cfg.blocks == 0 || cfg.sharedBytes > sharedLimit(s); budget /= 2 {
		t.cols.tile = min(max(budget/(t.rows.tile*size+vectorBytes)/unit, 1), (t.cols.count-1)/unit) * unit
		cfg = t.plan(&args.tiles, remapThreads, remapThreads)
	}
	args.tiles.dst, args.tiles.tile.prefetchEnds = sel.dst.Mem.Addr(), flag(sharesSectors(sel.dst))
	return launch(s, selectTiledKernels.choose(size, word), cfg, &args, sel.operands())
}
