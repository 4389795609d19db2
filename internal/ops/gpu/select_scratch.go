package gpu

import (
	"cmp"
	"errors"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// tryScratch runs the selection in two passes or by buckets, if one of those is faster and its memory, at most room bytes, is to be had.
func (sel *selection) tryScratch(s *core.Stream, room int) (launched bool, err error) {
	cost, bytes := sel.onePassCost(), 0
	strip, part := sel.stripCols(), sel.bucketedPart(room)
	if strip >= 2 {
		if twoPass := sel.twoPassCost(strip); twoPass < cost {
			cost, bytes = twoPass, sel.src.Rows*sel.scratchRows(strip)*sel.src.Elem
		}
	}
	bucketed := part > 0 && sel.bucketedCost(part) < cost
	if bucketed {
		bytes = sel.bucketedBytes(part)
	} else if bytes == 0 {
		return false, nil
	}
	scratch, err := core.Allocate(s, core.Request{Size: bytes, Optional: true})
	switch {
	case errors.Is(err, errs.OutOfMemory):
		return false, nil
	case err != nil:
		return true, errs.In("scratch memory", err)
	case bucketed:
		return true, cmp.Or(sel.launchBuckets(s, part, scratch.Window()), scratch.Free())
	}
	return true, cmp.Or(sel.launchStrips(s, strip, scratch.Window()), scratch.Free())
}

// randomCost returns the bytes that memory moves to read size bytes at a random multiple of size. Each read also opens a page of its own,
// which takes about as long as another sector.
func randomCost(size int) int { return size + burstBytes - alignment(size, burstBytes) + sectorBytes }

// sectorsOf returns how many sectors such a read touches, on average.
func sectorsOf(size int) float64 {
	return float64(size+sectorBytes-alignment(size, sectorBytes)) / sectorBytes
}

// columnCost returns the bytes that memory moves to read a column of src.
func (sel *selection) columnCost() int { return matrixColumns(sel.src).touched() }

// onePassCost estimates the time that picking each element by itself takes, in bytes read or written in that time.
func (sel *selection) onePassCost() float64 {
	size, inUse := sel.src.Elem, height(sel.src)
	if sel.list.Pick == RowsTransposed {
		inUse *= min(sel.band()/size, sel.src.Cols)
	}
	sectorCost := cachedSectorCost
	if inUse <= nearColumn {
		sectorCost = nearSectorCost
	}
	if sel.list.Pick == RowsTransposed && pitch(sel.src) < lineBytes { // then neighbouring threads read one line
		sectorCost = min(sectorCost, max(cachedSectorCost*pitch(sel.src)/lineBytes, nearSectorCost/2))
	}
	picked := float64(sel.dst.Rows) * float64(sel.dst.Cols)
	uncached := picked * float64(randomCost(size))
	cached := min(float64(sel.columnCost())*float64(sel.src.Cols), uncached)
	hits := min(float64(CachedColumns)/float64(max(inUse, 1)), 1)
	return max(hits*cached+(1-hits)*uncached+picked*float64(size), picked*sectorsOf(size)*float64(sectorCost))
}
