package algotable

import "math"

// This file has the algorithms that combine elements with an operator.

// A fold is an operator on values, and its identity.
type fold struct {
	combine  func(a, b uint64) uint64
	identity uint64
}

var integerSum = fold{combine: func(a, b uint64) uint64 { return a + b }}

// BabyBear's elements are in Montgomery form: x stands for x / 2^32 modulo the prime.
const (
	prime           = 15<<27 + 1
	montgomeryOne   = 1 << 32 % prime
	montgomeryScale = 943718400 // the inverse of 2^32
)

// fold returns the case's operator, and gives the source data on which no grouping changes the result.
func (p *Plan) fold() fold {
	switch with := p.variant.With; {
	case with == babyBear:
		p.src.value = func(i int) uint64 { return 1 + p.fraction(i)%(prime-1) }
		return fold{func(a, b uint64) uint64 { return a * b % prime * montgomeryScale % prime }, montgomeryOne}
	case with == "sum" && p.src.float:
		// Sums of these stay near zero, where a float32 holds every integer.
		p.src.value = func(i int) uint64 { return math.Float64bits(float64(int(p.fraction(i)>>32%5) - 2)) }
		return fold{combine: func(a, b uint64) uint64 { return math.Float64bits(math.Float64frombits(a) + math.Float64frombits(b)) }}
	case with == "sum":
		return integerSum
	case p.src.float:
		floatMax := func(a, b uint64) uint64 {
			return math.Float64bits(max(math.Float64frombits(a), math.Float64frombits(b)))
		}
		return fold{floatMax, math.Float64bits(math.Inf(-1))}
	}
	return fold{combine: func(a, b uint64) uint64 { return max(a, b) }}
}

func (f fold) over(o *operand, p piece, acc uint64) uint64 {
	for i := p.start; i < p.end; i++ {
		acc = f.combine(acc, o.at(i, p.col))
	}
	return acc
}

// eachPiece is that of o, and also passes the result of the rows above the piece.
func (f fold) eachPiece(o *operand, check func(p piece, above uint64) error) error {
	perColumn := o.piecesPerColumn()
	if perColumn == 1 {
		return o.eachPiece(func(p piece) error { return check(p, f.identity) })
	}
	results := make([]uint64, perColumn*o.Cols)
	_ = o.eachPiece(func(p piece) error { // it returns only the function's errors
		results[p.number] = f.over(o, p, f.identity)
		return nil
	})
	var above uint64
	for number, own := range results {
		if number%perColumn == 0 {
			above = f.identity
		}
		results[number], above = above, f.combine(above, own)
	}
	return o.eachPiece(func(p piece) error { return check(p, results[p.number]) })
}

func (f fold) checkReduce(dst, src *operand) error {
	return f.eachPiece(src, func(p piece, above uint64) error {
		if p.end < src.Rows {
			return nil
		}
		return dst.expect(p.col, 0, f.over(src, p, above))
	})
}

func planReduce(p *Plan) {
	f, dst := p.fold(), p.output(p.src.number, p.c.Cols, 1)
	p.check = func() error { return f.checkReduce(dst, p.src) }
}

func planReduceRows(p *Plan) {
	f, dst := p.fold(), p.output(p.src.number, p.c.Rows, 1)
	p.check = func() error { return f.checkReduce(dst, p.src.transpose()) }
}

func planScan(p *Plan, exclusive bool) {
	f, src, dst := p.fold(), p.src, p.output(p.src.number, p.c.Rows, p.c.Cols)
	p.check = func() error {
		return f.eachPiece(src, func(p piece, above uint64) error {
			for i := p.start; i < p.end; i++ {
				want := above
				if above = f.combine(above, src.at(i, p.col)); !exclusive {
					want = above
				}
				if err := dst.expect(i, p.col, want); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func planCompact(p *Plan) {
	src, percent := p.src, uint64(p.c.A)
	keep := p.input(uint8Type, p.c.Src, func(i int) uint64 { return min(1, percent/(1+hash(uint64(src.Rows+i))%100)) })
	dst, count := p.output(src.number, src.Rows, 1), p.output(uint64Type, 1, 1)
	p.Floor -= dst.Extent() / 100 * (100 - p.c.A)
	p.check = func() error {
		return integerSum.eachPiece(keep, func(p piece, kept uint64) error {
			for i := p.start; i < p.end; i++ {
				if keep.at(i, 0) == 0 {
					continue
				}
				if err := dst.expect(int(kept), 0, src.at(i, 0)); err != nil {
					return err
				}
				kept++
			}
			if got := count.at(0, 0); p.end == src.Rows && got != kept {
				return wrong("the count is %d, want %d", got, kept)
			}
			return nil
		})
	}
}
