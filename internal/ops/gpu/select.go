package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	selectKernels           = &remapKernels{words: newWordKernels("select"), runs: newKernel("select_runs"), long: newKernel("select_long")}
	selectTransposedKernels = &remapKernels{words: newWordKernels("select_transposed"), runs: newKernel("select_transposed_runs"), long: newKernel("select_transposed_long")}
	selectColumns           = &columnKernels{
		newKernel("select_columns_runs"), [3]kernel{newKernel("select_columns_1"), newKernel("select_columns_2"), newKernel("select_columns_4")},
	}
)

// A Pick says what an index stands for, and where that goes.
type Pick int

// What a selection picks.
const (
	Rows           Pick = iota // dst[k,j] = src[list[k], j]
	RowsTransposed             // dst[j,k] = src[list[k], j]
	Cols                       // dst[i,k] = src[i, list[k]]
)

// ListName returns what errors call the indices.
func (p Pick) ListName() string {
	if p == Cols {
		return "cols"
	}
	return "rows"
}

// Part returns the part of dst that n indices fill, from the first on.
func (p Pick) Part(dst *core.Matrix, first, n int) core.Matrix {
	if p == Rows {
		return dst.Sub(first, 0, n, dst.Cols)
	}
	return dst.Sub(0, first, dst.Rows, n)
}

const indexBytes = 4

// An IndexList says what a selection picks.
type IndexList struct {
	Indices core.Span // of type uint32, on the device
	Pick    Pick
	// Errors is where the kernel reports an index that is out of range. It is zero if the host checked Indices.
	Errors core.ErrorArgs
}

// A selection is the operands of Select.
type selection struct {
	dst, src *core.Matrix
	list     *IndexList
}

func (sel *selection) operands() operands {
	return operands{dst: &sel.dst.Mem, src: &sel.src.Mem, list: &sel.list.Indices.Mem}
}

// Select fills dst with the rows or columns of src that the list names.
func Select(s *core.Stream, dst, src *core.Matrix, list *IndexList) error {
	sel := selection{dst, src, list}
	if list.Pick == Cols {
		return sel.launchCols(s)
	}
	if dst.Mem.Size() > smallCopy {
		if launched, err := sel.tryTiles(s); launched {
			return err
		}
		if launched, err := sel.tryScratch(s, MaxSelectScratch); launched {
			return err
		}
	}
	return sel.launchEach(s, false)
}

// launchEach picks each element of the rows by itself. ordered says that indices that are near in the list are so in src.
func (sel *selection) launchEach(s *core.Stream, ordered bool) error {
	dst, src := sel.dst, sel.src
	var args remapArgs[selectSource]
	sel.describe(&args.srcMap, dst.Elem, dst.Elem, src.Rows)
	access := args.srcMap.pattern(dst.Elem, dst.Elem)
	access.scattered, access.near, access.ordered = true, height(src) <= nearPicks && src.Elem <= 4, ordered
	switch {
	case sel.list.Pick == Rows:
		access.ordered = ordered || height(src) <= nearColumn && denseRows*dst.Rows >= src.Rows
		return sel.launchMap(s, selectKernels, dst, &args, access)
	case src.Cols == 1 && dense(dst):
		flat := flatten(*dst) // which is the same as SelectRows
		return sel.launchMap(s, selectKernels, &flat, &args, access)
	}
	access.scattered, access.band = access.stride > lineBytes, sel.band()
	return sel.launchMap(s, selectTransposedKernels, dst, &args, access)
}

// describe describes src to a kernel as that many rows, which are rowStride bytes apart and have elements of that size.
func (sel *selection) describe(m *selectSource, size, rowStride, rows int) {
	m.source, m.size, m.list = newSource(sel.src), newDivisor(size), sel.list.Indices.Mem.Addr()
	m.rowStride, m.rows = uint64(rowStride), uint64(rows)
	if size >= vectorBytes && rowStride == size {
		m.innerRows = min(uint64(max(rows-2, 0)), math.MaxUint32)
	}
	if e := &sel.list.Errors; e.Slot != 0 {
		m.unchecked, m.errors.slot, m.errors.launch, m.errors.dst = uint64(sel.list.Indices.Len), e.Slot, e.Launch, e.Dst
	}
}

// launchMap is launchRemap for both maps of a selection, which have the same layout.
func (sel *selection) launchMap(s *core.Stream, kernels *remapKernels, dst *core.Matrix, args *remapArgs[selectSource], access accessPattern) error {
	args.dst.describe(dst)
	k, cfg := kernels.choose(&args.dst, access)
	return launch(s, k, cfg, args, sel.operands())
}

// band returns the bytes of a row that SelectRowsTransposed writes before it goes on to the next. Rows that are near in
// src share its sectors and pages, so all rows take a few columns of src at a time.
func (sel *selection) band() int {
	band := max(cacheBytes/8/max(sel.src.Rows, 1), selectBand*sel.dst.Elem)
	if row := height(sel.dst); row < 2*band {
		band = max(band, row) // a second, shorter band would only cut sectors
	}
	return intmath.RoundUp(band, sectorBytes)
}

// tryTiles launches a kernel that picks from short columns in shared memory, if enough rows are picked for that to pay.
func (sel *selection) tryTiles(s *core.Stream) (launched bool, err error) {
	var m selectSource
	sel.describe(&m, sel.src.Elem, sel.src.Elem, sel.src.Rows)
	if sel.list.Pick == RowsTransposed {
		return sel.tryWholeColumns(s, m)
	}
	if !sel.readsMostOfColumn() || sel.picksFewOfShortColumn() {
		return false, nil
	}
	t := newColumnTiling(sel.dst, sel.src, m.pattern(sel.src.Elem, sel.src.Elem))
	t.scattered = true
	if k := t.choose(selectColumns); k != nil {
		return true, launchColumns(s, k, &t, selectMap{m}, sel.operands())
	}
	return false, nil
}

// readsMostOfColumn reports whether the selection loses little by reading whole columns of src.
func (sel *selection) readsMostOfColumn() bool {
	extra := sectorBytes
	if height(sel.dst) < vectorColumn {
		extra = burstBytes // the other way is word by word
	}
	return sel.list.Indices.Len*(extra+sel.dst.Elem) >= height(sel.src)
}

// picksFewOfShortColumn reports whether SelectRows has so few words to move that it is faster without a tile.
func (sel *selection) picksFewOfShortColumn() bool {
	words := height(sel.dst) / alignment(sel.src.Elem, vectorBytes)
	if !dense(sel.src) && words < minPickedWords+height(sel.src)/tileBytesPerPick {
		return true
	}
	return sel.src.Elem > 2 && height(sel.src) <= packedColumn && 2*sel.dst.Rows < sel.src.Rows
}

// launchCols takes src as one column, whose elements are its columns.
func (sel *selection) launchCols(s *core.Stream) error {
	dst, size := sel.dst, height(sel.dst)
	stride := max(pitch(sel.src), size)
	var args remapArgs[selectSource]
	m := &args.srcMap
	sel.describe(m, size, stride, sel.src.Cols)
	m.stride = 0
	if stride == size {
		m.length = uint64(sel.src.Mem.Size())
	}
	access := m.pattern(size, size|stride)
	access.stride = stride
	if stride == size && dense(dst) && size%vectorBytes != 0 && dst.Mem.Size() < Index64From/2 {
		flat := flatten(*dst) // so that the ends of columns cut no vectors
		access.scattered = true
		return sel.launchMap(s, selectKernels, &flat, &args, access)
	}
	return sel.launchMap(s, selectTransposedKernels, dst, &args, access)
}
