package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// The elements of a row lie in different sectors, so picking one costs a sector, however small it is. Where many rows
// are picked, it is faster to transpose src into scratch memory, a strip of columns at a time. There a row is contiguous.

var transposePickedKernels = &tileKernels{
	of1: newKernel("transpose_picked_1"), of2: newKernel("transpose_picked_2"), of3: newKernel("transpose_picked_3"),
	of4: newKernel("transpose_picked_4"), of4n: newKernel("transpose_picked_4n"), ofFew: newKernel("transpose_picked_few"),
	ofAny: newKernel("transpose_picked_any"),
}

// stripCols returns how many columns of src a strip has, or 0 if there is no room for one.
func (sel *selection) stripCols() int {
	src := sel.src
	if src.Empty() || src.Elem > maxPickedElement || uint64(src.Rows) > math.MaxUint32 {
		return 0
	}
	if sel.list.Pick == Rows && sel.list.Indices.Len <= 4*lineBytes { // transpose_picked needs several tiles across
		return 0
	}
	room, usual := MaxSelectScratch/height(src), stripBytes
	if sel.list.Pick == RowsTransposed {
		usual = wideStripBytes
	}
	most := min(max(usual/src.Elem, usualScratch/height(src)), room)
	if src.Cols <= most+most/2 && sel.scratchRows(src.Cols) <= room {
		return src.Cols
	}
	// Strips are as even as they can be, in whole lines or failing that sectors or vectors.
	for _, bytes := range [...]int{lineBytes, sectorBytes, vectorBytes} {
		if unit := bytes / alignment(src.Elem, bytes); most >= unit {
			return evenPart(src.Cols, most-most%unit, unit)
		}
	}
	return 0
}

// scratchRows returns the elements in a column of the scratch memory for a strip. transpose_picked needs whole vectors.
func (sel *selection) scratchRows(strip int) int {
	if sel.list.Pick == RowsTransposed {
		return strip
	}
	return intmath.RoundUp(strip, vectorBytes/alignment(sel.src.Elem, vectorBytes))
}

// twoPassCost is onePassCost for two passes.
func (sel *selection) twoPassCost(strip int) float64 {
	bytes, padded := strip*sel.src.Elem, sel.scratchRows(strip)*sel.src.Elem
	perStrip := float64(strip*sel.columnCost()+sel.src.Rows*padded+2*LaunchCost) + float64(sel.list.Indices.Len)*float64(indexBytes+randomCost(padded)+bytes)
	return perStrip * float64(sel.src.Cols) / float64(strip)
}

func (sel *selection) launchStrips(s *core.Stream, strip int, scratch core.Window) error {
	list, size, picked := *sel.list, sel.src.Elem, sel.list.Indices.Len
	for first := 0; first < sel.src.Cols; first += strip {
		cols := min(strip, sel.src.Cols-first)
		src, rows := sel.src.Sub(0, first, sel.src.Rows, cols), sel.scratchRows(cols)
		turned := core.Matrix{Mem: scratch.Sub(0, rows*src.Rows*size), Elem: size, Rows: rows, Cols: src.Rows, Stride: rows}
		err := TransposePad(s, &turned, &src)
		switch {
		case err != nil:
		case list.Pick == RowsTransposed:
			dst := sel.dst.Sub(first, 0, cols, picked)
			err = (&selection{&dst, &turned, &list}).launchPickedCols(s, MaxSelectScratch-scratch.Size())
		default:
			dst := sel.dst.Sub(0, first, picked, cols)
			err = (&selection{&dst, &turned, &list}).launchPickedTranspose(s)
		}
		if err != nil {
			return err
		}
		list.Errors = core.ErrorArgs{} // the first strip has reported a bad index
	}
	return nil
}

// launchPickedCols is launchCols for a dense src. It may take that much more scratch memory.
func (sel *selection) launchPickedCols(s *core.Stream, room int) error {
	if size := height(sel.src); dense(sel.dst) {
		asVector := func(m *core.Matrix) *core.Matrix {
			return &core.Matrix{Mem: m.Mem, Elem: size, Rows: m.Cols, Cols: 1, Stride: m.Cols}
		}
		list := *sel.list
		list.Pick = Rows
		if launched, err := (&selection{asVector(sel.dst), asVector(sel.src), &list}).tryScratch(s, room); launched {
			return err
		}
	}
	return sel.launchCols(s)
}

// launchPickedTranspose makes row k of dst of the top of column list[k] of src.
func (sel *selection) launchPickedTranspose(s *core.Stream) error {
	dst, size := sel.dst, sel.dst.Elem
	t := tiling{size: size, dstAlignMask: int(dst.Mem.Addr())}
	t.rows = dimension{dst.Cols, evenSpacing(max(pitch(dst), height(dst))), evenPart(dst.Cols, max(min(pickedRun/size, lineBytes), 1), 1)}
	t.cols = dimension{count: dst.Rows, spacing: evenSpacing(height(sel.src) + vectorBytes)} // any that keeps a tile from being dense
	unit := intmath.RoundUp(lineBytes/size, t.sectorUnit(1))
	var args transposePickedArgs
	sel.describe(&args.picks, size, height(sel.src), sel.src.Cols)
	var cfg launchConfig
	for budget := 2 * tileBytes; cfg.blocks == 0 || cfg.sharedBytes > sharedLimit(s); budget /= 2 {
		t.cols.tile = min(max(budget/intmath.RoundUp(t.rows.tile*size, vectorBytes)/unit, 1), (t.cols.count-1)/unit) * unit
		cfg = t.plan(&args.tiles, remapThreads, remapThreads)
	}
	args.tiles.dst, args.tiles.src, args.tiles.cols.step = dst.Mem.Addr(), sel.src.Mem.Addr(), 0
	args.tiles.tile.prefetchEnds(sharesSectors(dst), height(dst))
	return launch(s, transposePickedKernels.choose(size, t.alignMask(), t.few()), cfg, &args, sel.operands())
}
