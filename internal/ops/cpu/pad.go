package cpu

// shortRun is the length in bytes below which clearing whole runs beats clearing only their ends.
const shortRun = 512

// Pad puts src in the top left of dst, and zeros elsewhere.
func Pad(dst, src Matrix) {
	forEachBlockPanel(dst, 1, func(p panel) {
		rows, cols := min(p.rows, max(0, src.Rows-p.row)), min(p.cols, max(0, src.Cols-p.col))
		part := p.of(dst)
		clearBelow(part.sub(0, 0, p.rows, cols), rows)
		clearBelow(part.sub(0, cols, p.rows, p.cols-cols), 0)
		Copy(part.sub(0, 0, rows, cols), src.sub(p.row, p.col, rows, cols))
	})
}

// ZeroAround zeroes all of dst but its top left corner of that many rows and columns.
func ZeroAround(dst Matrix, rows, cols int) {
	Pad(dst.sub(rows, 0, dst.Rows-rows, cols), Matrix{})
	Pad(dst.sub(0, cols, dst.Rows, dst.Cols-cols), Matrix{})
}

// TransposePad puts the transpose of src in the top left of dst, and zeros elsewhere.
func TransposePad(dst, src Matrix) {
	if src.empty() {
		Pad(dst, src)
		return
	}
	if dst.Rows*dst.Elem >= shortRun {
		Transpose(dst.sub(0, 0, src.Cols, src.Rows), src)
		ZeroAround(dst, src.Cols, src.Rows)
		return
	}
	// In short columns the zeros share their cache lines with the elements, so a panel gets both while it is in the cache.
	forEachBlockPanel(dst, dst.Rows, func(p panel) {
		cols := min(p.cols, max(0, src.Rows-p.col))
		part := p.of(dst)
		clearBelow(part.sub(0, 0, p.rows, cols), src.Cols)
		clearBelow(part.sub(0, cols, p.rows, p.cols-cols), 0)
		Transpose(part.sub(0, 0, src.Cols, cols), src.sub(p.col, 0, cols, src.Cols))
	})
}

// clearBelow zeroes m from that row down, and perhaps the rows above too.
func clearBelow(m Matrix, row int) {
	switch {
	case m.empty() || row == m.Rows:
	case m.Stride == m.Rows && row*m.Elem < shortRun:
		clear(m.Data[:m.size()])
	default:
		for j := range m.Cols {
			clear(m.column(j)[row*m.Elem:])
		}
	}
}

// RotatePad rotates each column of src up by one, cuts it into blocks of domain rows, and pads each with zeros so
// that together they fill a column of dst. An empty src gives zeros.
func RotatePad(dst, src Matrix, domain int) {
	if src.empty() {
		Pad(dst, src)
		return
	}
	blocks := src.Rows / domain
	padded := dst.Rows / blocks
	size := src.Elem
	forEachBlockPanel(dst, padded, func(p panel) {
		part, from := p.of(dst), src.sub(0, p.col, src.Rows, p.cols)
		if p.rows*size > blockBytes { // one block of one column
			Pad(part.sub(domain, 0, padded-domain, 1), Matrix{})
		} else if padded > domain {
			clearBelow(part, 0)
		}
		first, n := p.row/padded, p.rows/padded
		if first+n == blocks { // the last block ends with the column's first element
			n--
			last := part.sub(n*padded, 0, padded, p.cols)
			Copy(last.sub(0, 0, domain-1, p.cols), from.sub(src.Rows-domain+1, 0, domain-1, p.cols))
			Copy(last.sub(domain-1, 0, 1, p.cols), from)
		}
		stridedCopy(part.Data, from.at(first*domain+1, 0), domain*size, axis{n, padded * size, domain * size}, axis{p.cols, dst.pitch(), src.pitch()})
	})
}
