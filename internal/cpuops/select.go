package cpuops

import (
	"encoding/binary"
	"slices"
)

const indexBytes = 4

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
	height := min(dst.Rows, indexBatch)
	grid(dst, height, max(cacheWays, blockBytes/(height*dst.Elem)), func(p panel) {
		pick(p.of(dst), src.sub(0, p.col, src.Rows, p.cols), rows[p.row*indexBytes:])
	})
	return firstBad(rows, src.Rows)
}

// SelectRowsTransposed is SelectRows with dst[j,k] in place of dst[k,j].
func SelectRowsTransposed(dst, src Matrix, rows []byte) *BadIndex {
	if dst.empty() {
		return nil
	}
	// A panel reads few columns, so that their pages stay mapped, but enough to write whole cache lines.
	width := min(dst.Rows, max(ceilDiv(2*cacheLine, dst.Elem), blockBytes/(dst.Cols*dst.Elem)))
	grid(dst, width, min(indexBatch, ceilDiv(blockBytes, width*dst.Elem)), func(p panel) {
		buffer := newTile(1, p.cols*dst.Elem, p.rows)
		defer buffer.free()
		picked := Matrix{buffer.data, dst.Elem, p.cols, p.rows, p.cols}
		pick(picked, src.sub(0, p.row, src.Rows, p.rows), rows[p.col*indexBytes:])
		Transpose(p.of(dst), picked)
	})
	return firstBad(rows, src.Rows)
}

// indexBatch is the most rows that pick takes.
const indexBatch = 1024

// pick is SelectRows for a panel. It works from its own copy of the indices, so the ones it checks are the ones it uses.
func pick(dst, src Matrix, list []byte) {
	var batch [indexBatch]uint32
	rows := batch[:dst.Rows]
	for k := range rows {
		rows[k] = binary.NativeEndian.Uint32(list[k*indexBytes:])
	}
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
		}
	}
}

func firstBad(list []byte, height int) *BadIndex {
	for k := range len(list) / indexBytes {
		if row := binary.NativeEndian.Uint32(list[k*indexBytes:]); int(row) >= height {
			return &BadIndex{k, row}
		}
	}
	return nil
}
