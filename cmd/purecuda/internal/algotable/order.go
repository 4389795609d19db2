package algotable

import (
	"cmp"
	"sync/atomic"
)

// This file has the algorithms that order elements. Their data is not negative, so values compare as integers.

// count adds up f over the elements of o, and wraps.
func count(o *operand, f func(i, j int) uint64) uint64 {
	var total atomic.Uint64
	_ = parallel(o.Rows*o.Cols, func(start, end int) error { // it returns only the function's errors
		sum, i, j := uint64(0), start%o.Rows, start/o.Rows
		for range end - start {
			sum += f(i, j)
			if i++; i == o.Rows {
				i, j = 0, j+1
			}
		}
		total.Add(sum)
		return nil
	})
	return total.Load()
}

// A ranked is an element and its row.
type ranked struct{ value, row uint64 }

func largestFirst(a, b ranked) int {
	return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.row, b.row))
}

func smallestFirst(a, b ranked) int {
	return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.row, b.row))
}

// checkRanking checks that index has rows of src, in strict order, and that values, if there are any, has their elements.
func checkRanking(values, index, src *operand, order func(a, b ranked) int) error {
	return index.eachPiece(func(p piece) error {
		var before ranked
		for i := max(p.start-1, 0); i < p.end; i++ {
			row := index.at(i, p.col)
			if row >= uint64(src.Rows) {
				return wrong("index [%d %d] is %d, but there are %d rows", i, p.col, row, src.Rows)
			}
			this := ranked{src.at(int(row), p.col), row}
			if i > 0 && i >= p.start && order(before, this) >= 0 {
				return wrong("in column %d, row %d comes before row %d", p.col, before.row, row)
			}
			if before = this; values != nil {
				if err := values.expect(i, p.col, this.value); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func checkLargest(values, index, src *operand) error {
	if err := checkRanking(values, index, src, largestFirst); err != nil {
		return err
	}
	// Each column has at least k elements that rank no lower than its last result, so it is enough to count them all.
	found := count(src, func(i, j int) uint64 {
		last := index.at(index.Rows-1, j)
		return uint64(min(1, 1-largestFirst(ranked{src.at(i, j), uint64(i)}, ranked{src.at(int(last), j), last})))
	})
	if missed := found - uint64(index.Rows*index.Cols); missed != 0 {
		return wrong("%d elements that rank higher than a result were left out", missed)
	}
	return nil
}

func planArgMax(p *Plan) {
	index := p.output(uint32Type, p.c.Cols, 1)
	p.check = func() error { return checkLargest(nil, index.transpose(), p.src) }
}

func planTopK(p *Plan) {
	values, index := p.output(p.src.number, p.c.A, p.c.Cols), p.output(uint32Type, p.c.A, p.c.Cols)
	p.check = func() error { return checkLargest(values, index, p.src) }
}

func planSort(p *Plan) {
	dst := p.output(p.src.number, p.c.Rows, 1)
	checksum := func(o *operand) uint64 { return count(o, func(i, _ int) uint64 { return hash(o.at(i, 0)) }) }
	p.check = func() error {
		if checksum(dst) != checksum(p.src) {
			return wrong("the keys are not those of the source")
		}
		return dst.eachPiece(func(p piece) error {
			for i := max(p.start, 1); i < p.end; i++ {
				if dst.at(i-1, 0) > dst.at(i, 0) {
					return wrong("key %d is less than the one before it", i)
				}
			}
			return nil
		})
	}
}

// The values are the rows, so the result is a ranking of all of them.
func planSortPairs(p *Plan) {
	p.input(uint32Type, p.c.Src, func(i int) uint64 { return uint64(i) })
	keys, values := p.output(p.src.number, p.c.Rows, 1), p.output(uint32Type, p.c.Rows, 1)
	p.check = func() error { return checkRanking(keys, values, p.src, smallestFirst) }
}
