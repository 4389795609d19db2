package cpuops

import (
	"slices"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/elem"
)

// A BadIndex is a row index that src lacks, and its place in the list.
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
	grid(dst, height, max(cacheWays, blockBytes/(height*dst.Elem)), func(p panel) {
		list.pick(p.of(dst), src.sub(0, p.col, src.Rows, p.cols), p.row)
	})
	return list.bad.Load()
}

// SelectRowsTransposed is SelectRows with dst[j,k] in place of dst[k,j].
func SelectRowsTransposed(dst, src Matrix, rows []byte) *BadIndex {
	if dst.empty() {
		return nil
	}
	// A panel reads few columns, so that their pages stay mapped, but enough to write whole cache lines.
	width := min(dst.Rows, max(ceilDiv(2*cacheLine, dst.Elem), blockBytes/(dst.Cols*dst.Elem)))
	list := indexList{data: rows}
	grid(dst, width, min(dst.Cols, ceilDiv(blockBytes, width*dst.Elem)), func(p panel) {
		buffer := newTile(1, p.rows*p.cols*dst.Elem)
		defer buffer.free()
		picked := Matrix{buffer.data, dst.Elem, p.cols, p.rows, p.cols}
		list.pick(picked, src.sub(0, p.row, src.Rows, p.rows), p.col)
		Transpose(p.of(dst), picked)
	})
	return list.bad.Load()
}

const indexBytes = 4

// An indexList is row indices, and the first bad one found so far.
type indexList struct {
	data []byte
	bad  atomic.Pointer[BadIndex]
}

// pick is SelectRows for a panel, whose indices start at first. It works from its own copy of them, so the ones
// that it checks are the ones that it uses.
func (l *indexList) pick(dst, src Matrix, first int) {
	batch := newTile(1, dst.Rows*indexBytes)
	defer batch.free()
	copy(batch.at(0), l.data[first*indexBytes:])
	rows := elem.FromBytes[uint32](batch.at(0), dst.Rows)
	for k := 0; k < len(rows); k++ {
		good := slices.IndexFunc(rows[k:], func(row uint32) bool { return int(row) >= src.Rows })
		if good < 0 {
			good = len(rows) - k
		}
		if good > 0 {
			gather(dst.at(k, 0), src.Data, dst.Elem, rows[k:][:good], src.Rows, axis{dst.Cols, dst.pitch(), src.pitch()})
		}
		if k += good; k < len(rows) {
			clearBelow(dst.sub(k, 0, 1, dst.Cols), 0)
			l.report(first+k, rows[k])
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
