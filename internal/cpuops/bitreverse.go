package cpuops

import "math/bits"

// BitReverse sets dst[reverse(i), j] = src[i,j]. The rows are a power of two, and dst may be exactly src.
func BitReverse(dst, src Matrix) {
	switch {
	case dst.empty():
	case dst.Rows <= indexBatch && dst.Rows*dst.Elem <= blockBytes:
		reverseShort(dst, src)
	default:
		reverseTiled(dst, src)
	}
}

// reverse returns i with its bits in the opposite order, among n numbers: a power of two.
func reverse(i, n int) int { return int(bits.Reverse64(uint64(i)) >> (bits.LeadingZeros64(uint64(n)) + 1)) }

// reverseShort gathers columns that the cache holds whole.
func reverseShort(dst, src Matrix) {
	rows := make([]uint32, dst.Rows)
	for i := range rows {
		rows[i] = uint32(reverse(i, dst.Rows))
	}
	panels(dst, dst.Rows, func(p panel) {
		to, from := p.of(dst), p.of(src)
		if &to.Data[0] == &from.Data[0] {
			saved, buffer := clone(from)
			defer buffer.free()
			from = saved
		}
		gather(to.Data, from.Data, to.Elem, rows, from.Rows, axis{p.cols, to.pitch(), from.pitch()})
	})
}

// reverseTiled takes an index as high, middle and low bits. The indices with one middle form a square, which lands
// transposed, with its lines in reversed order, on the square of the reversed middle. Two such squares are read
// before either is written, so it works in place.
func reverseTiled(dst, src Matrix) {
	side := min(tileSide(dst.Elem), 1<<(bits.TrailingZeros(uint(dst.Rows))/2))
	middles := dst.Rows / (side * side)
	parallel(middles*dst.Cols, dst.size(), func(start, end int) {
		s := squares{dst.Elem, side, middles, newTile(dst.Elem, side, side)}
		one, other := newTile(dst.Elem, side, side), newTile(dst.Elem, side, side)
		defer s.turned.free()
		defer one.free()
		defer other.free()
		for k := start; k < end; k++ {
			to, from := dst.column(k/middles), src.column(k/middles)
			middle := k % middles
			mirror := reverse(middle, middles)
			if middle > mirror {
				continue
			}
			s.read(one, from, middle)
			if middle < mirror {
				s.read(other, from, mirror)
				s.write(to, middle, other)
			}
			s.write(to, mirror, one)
		}
	})
}

// squares moves the squares of reverseTiled between a column and tiles.
type squares struct {
	size, side, middles int
	turned              *tile
}

// line returns the line of a square that belongs at line k of a tile.
func (s squares) line(column []byte, middle, k int) []byte {
	bytes := s.side * s.size
	return column[(reverse(k, s.side)*s.middles+middle)*bytes:][:bytes]
}

func (s squares) read(t *tile, column []byte, middle int) {
	for k := range s.side {
		copy(t.data[k*t.pitch:], s.line(column, middle, k))
	}
}

func (s squares) write(column []byte, middle int, t *tile) {
	transposeCached(s.turned.data, t.data, s.size, axis{s.side, s.size, t.pitch}, axis{s.side, t.pitch, s.size})
	for k := range s.side {
		copy(s.line(column, middle, k), s.turned.data[k*t.pitch:])
	}
}
