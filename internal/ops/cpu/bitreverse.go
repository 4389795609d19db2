package cpu

import "math/bits"

// BitReverse sets dst[reverse(i), j] = src[i,j]. The rows are a power of two, and dst may be exactly src.
func BitReverse(dst, src Matrix) {
	switch {
	case dst.empty():
	case dst.Rows*dst.Elem <= blockBytes/8:
		reverseShort(dst, src)
	default:
		reverseTiled(dst, src)
	}
}

// reverse returns i with its bits in the opposite order, among n numbers: a power of two.
func reverse(i, n int) int {
	return int(bits.Reverse64(uint64(i)) >> (bits.LeadingZeros64(uint64(n)) + 1))
}

func reversed(n int) []uint32 {
	all := make([]uint32, n)
	for i := range all {
		all[i] = uint32(reverse(i, n))
	}
	return all
}

// reverseShort gathers columns that the cache holds whole.
func reverseShort(dst, src Matrix) {
	rows := reversed(dst.Rows)
	forEachBlockPanel(dst, dst.Rows, func(p panel) {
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
	middles, order := dst.Rows/(side*side), reversed(side)
	square := func(m Matrix, col, middle int) lines {
		return lines{m.at(middle*side, col), side, side * m.Elem, middles * side * m.Elem, order}
	}
	w := storeModeFor(dst.size())
	if &dst.Data[0] == &src.Data[0] {
		w = cached // it has just been read
	}
	parallel(middles*dst.Cols, dst.size(), func(start, end int) {
		for k := start; k < end; k++ {
			col, middle := k/middles, k%middles
			mirror := reverse(middle, middles)
			if middle > mirror {
				continue
			}
			one := load(square(src, col, middle))
			if middle < mirror {
				other := load(square(src, col, mirror))
				transposeOut(square(dst, col, middle), other.lines, dst.Elem, w)
				other.free()
			}
			transposeOut(square(dst, col, mirror), one.lines, dst.Elem, w)
			one.free()
		}
	})
}
