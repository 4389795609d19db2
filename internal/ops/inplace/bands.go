package inplace

import "github.com/purecuda/purecuda/internal/base/intmath"

// bands is how a wide matrix is cut. Transposed, a band is a matrix of width by rows elements, and is cut
// further into pieces.
type bands struct {
	rows, cols   int // of the wide matrix
	count, width int // bands, and the columns in each
	rest         int // columns after the last band
	group        int // columns of a transposed band in a piece; one piece may have fewer
	strips       int // pieces in one such column; 1 if group is not
}

// piecesPerBand is the fewest pieces in a band. Free space is reused a whole piece at a time, so larger ones waste it.
const piecesPerBand = 32

func byBands(rows, cols, elem, limit int) (Plan, bool) {
	b, ok := cutBands(rows, cols, elem, limit/elem)
	if !ok {
		return Plan{}, false
	}
	p := Plan{Elem: elem, Scratch: rows * (b.width + b.rest) * elem}
	if b.rest > 0 {
		p.transpose(b.transposedRest(), dense(false, b.count*b.size(), rows, b.rest))
	}
	for k := b.count - 1; k >= 0; k-- {
		p.transpose(b.transposed(k), dense(false, k*b.size(), rows, b.width))
	}
	ok = b.assemble(&p)
	return p, ok
}

// cutBands finds the widest bands of which one, and the rest, fit that many elements.
func cutBands(rows, cols, elem, room int) (bands, bool) {
	widest := room / rows
	if widest == 0 {
		return bands{}, false
	}
	b := bands{rows: rows, cols: cols, count: intmath.CeilDiv(cols, widest)}
	for ; ; b.count++ { // ends at the latest with bands of one column
		b.cutColumns(elem)
		if b.width+b.rest <= widest && b.rest <= b.width/4 {
			b.group = b.bestGroup()
			return b, true
		}
	}
}

// cutColumns sets the width from the count, giving a little to the rest so that the pieces are aligned.
func (b *bands) cutColumns(elem int) {
	const cacheLine = 128
	b.width = b.cols / b.count
	slack := max(1, b.width/(16*b.count))
	b.strips = min(intmath.CeilDiv(piecesPerBand, b.rows), b.width)
	unit := b.strips
	for bytes := elem; bytes%cacheLine != 0 && 2*unit <= slack; bytes *= 2 {
		unit *= 2
	}
	b.width -= b.width % unit
	b.rest = b.cols - b.count*b.width
}

// bestGroup returns the group with which a step writes the most columns of the result, in at most a few groups.
// Some of the room goes to the rest, to short pieces, and to a place that the written part only touches.
func (b *bands) bestGroup() int {
	const groupsPerStep = 3
	room, best, most := b.rows*(b.width-b.rest), 1, 0
	for group := room / b.cols; group*groupsPerStep > most && b.strips == 1; group-- {
		lost := min(b.rows%group, group-b.rows%group)
		groups := (room - lost*b.cols - group*b.width) / (group * b.cols)
		if cols := min(groups, groupsPerStep) * group; cols > most+most/8 { // fewer pieces are worth a little
			best, most = group, cols
		}
	}
	return best
}

// columns returns the columns of the result in group g. The short group comes where it loses less room: first, its
// places are too small to use again; last, its pieces are evicted to places that they do not fill.
func (b *bands) columns(g int) (first, n int) {
	first = g * b.group
	if short := b.rows % b.group; short > 0 && 2*short < b.group {
		first -= b.group - short
	}
	return max(0, first), min(first+b.group, b.rows) - max(0, first)
}

// size returns the elements in a band.
func (b *bands) size() int { return b.rows * b.width }

// transposed returns where band k goes.
func (b *bands) transposed(k int) Rect {
	if k == b.count-1 {
		return dense(true, 0, b.width, b.rows)
	}
	return dense(false, (k+1)*b.size(), b.width, b.rows)
}

func (b *bands) transposedRest() Rect { return dense(true, b.size(), b.rest, b.rows) }
