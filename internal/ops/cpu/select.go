package cpu

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
)

// A BadIndex is an index that src lacks, and its place in the list.
type BadIndex struct {
	Place int
	Row   uint32
}

// SelectRows sets dst[k,j] = src[rows[k], j], where rows is the memory of a []uint32.
// An index that is out of range gives a row of zeros; the first such is returned, or nil.
func SelectRows(dst, src Matrix, rows []byte) *BadIndex {
	if dst.empty() {
		return nil
	}
	// Reading the indices costs as much as using them once, so a panel has several columns.
	height := min(dst.Rows, blockBytes/indexBytes)
	list := indexList{data: rows}
	forEachPanel(dst, height, max(cacheWays, blockBytes/(height*dst.Elem)), func(p panel) {
		list.pick(p.of(dst).columns(), src.sub(0, p.col, src.Rows, p.cols), p.row)
	})
	return list.bad.Load()
}

// SelectRowsTransposed is SelectRows with dst[j,k] in place of dst[k,j].
func SelectRowsTransposed(dst, src Matrix, rows []byte) *BadIndex {
	if dst.empty() {
		return nil
	}
	// A panel reads few columns, so that their pages stay mapped, but enough to write whole cache lines.
	width := min(dst.Rows, max(intmath.CeilDiv(2*cacheLine, dst.Elem), blockBytes/(dst.Cols*dst.Elem)))
	list := indexList{data: rows}
	if src.Cols >= manyColumns && src.Rows*src.Elem > blockBytes && dst.Cols <= maxSorted {
		list.sort(dst.Cols, src.Rows)
	}
	forEachPanel(dst, width, min(dst.Cols, intmath.CeilDiv(blockBytes, width*dst.Elem)), func(p panel) {
		buffer := newTile(p.rows, p.cols*dst.Elem)
		defer buffer.free()
		list.pick(buffer.lines, src.sub(0, p.row, src.Rows, p.rows), p.col)
		to := p.of(dst).columns()
		if list.order != nil {
			to.data, to.order = dst.at(p.row, 0), list.order[p.col:]
		}
		transposeOut(to, buffer.lines, dst.Elem, storeModeFor(dst.size()))
	})
	return list.bad.Load()
}

// SelectCols sets dst[i,k] = src[i, cols[k]], and treats the indices as SelectRows does.
func SelectCols(dst, src Matrix, cols []byte) *BadIndex {
	list := indexList{data: cols}
	forEachBlockPanel(dst, 1, func(p panel) {
		part := p.of(dst)
		for k := range p.cols {
			if col := list.row(p.col + k); uint(col) < uint(src.Cols) {
				copy(part.column(k), src.at(p.row, int(col)))
			} else {
				clear(part.column(k))
				list.report(p.col+k, col)
			}
		}
	})
	return list.bad.Load()
}

const (
	indexBytes = 4
	// manyColumns is how many columns repay sorting the indices on one core, and maxSorted bounds its memory.
	manyColumns, maxSorted = 32, 4 << 20
)

// An indexList is row indices, and the first bad one found so far.
type indexList struct {
	data  []byte
	order []uint32 // the places in the order in which they are taken, unless that is their own
	bad   atomic.Pointer[BadIndex]
}

func (l *indexList) place(k int) int {
	if l.order == nil {
		return k
	}
	return int(l.order[k])
}

func (l *indexList) row(place int) uint32 {
	return binary.NativeEndian.Uint32(l.data[place*indexBytes:])
}

// sort orders the n places roughly by their rows, so that each column is read from top to bottom.
func (l *indexList) sort(n, height int) {
	shift := bits.Len(uint(height / n))
	buckets, starts := make([]uint32, n), make([]uint32, height>>shift+2)
	for place := range buckets {
		buckets[place] = uint32(min(uint(l.row(place)), uint(height)) >> shift)
		starts[buckets[place]+1]++
	}
	for b := 1; b < len(starts); b++ {
		starts[b] += starts[b-1]
	}
	l.order = make([]uint32, n)
	for place, b := range buckets {
		l.order[starts[b]] = uint32(place)
		starts[b]++
	}
}

// pick fills each line of dst from a column of src, with the rows from the list's first on. It works from its own
// copy of the indices, so the ones that it checks are the ones that it uses.
func (l *indexList) pick(dst lines, src Matrix, first int) {
	size := src.Elem
	batch := newTile(1, dst.bytes/size*indexBytes)
	defer batch.free()
	rows := elem.FromBytes[uint32](batch.at(0), dst.bytes/size)
	for k := range rows {
		rows[k] = l.row(l.place(first + k))
	}
	for k := 0; k < len(rows); k++ {
		good := slices.IndexFunc(rows[k:], func(row uint32) bool { return uint(row) >= uint(src.Rows) })
		if good < 0 {
			good = len(rows) - k
		}
		if good > 0 {
			gather(dst.data[k*size:], src.Data, size, rows[k:][:good], src.Rows, axis{dst.n, dst.pitch, src.pitch()})
		}
		if k += good; k < len(rows) {
			clearBelow(Matrix{dst.data[k*size:], 1, size, dst.n, dst.pitch}, 0)
			l.report(l.place(first+k), rows[k])
		}
	}
}

func (l *indexList) report(place int, row uint32) {
	for {
		known := l.bad.Load()
		if known != nil && known.Place <= place || l.bad.CompareAndSwap(known, &BadIndex{place, row}) {
			return
		}
	}
}
