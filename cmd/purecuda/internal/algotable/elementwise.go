package algotable

import (
	"math"
	"math/bits"
	"sync/atomic"
)

// This file has the algorithms that take each element by itself.

// useShortFloats gives a source of floats values from 0 to high that have 24 bits, so that the checks round only once.
func (p *Plan) useShortFloats(high float64) {
	if p.src.float {
		p.src.value = func(i int) uint64 { return math.Float64bits(float64(p.fraction(i)>>40) * 0x1p-24 * high) }
	}
}

func planConvert(p *Plan) {
	p.useShortFloats(512) // half of which saturate a byte
	src, dst := p.src, p.output(findNumber(p.variant.With), p.c.Rows, p.c.Cols)
	p.check = func() error {
		return src.eachPiece(func(p piece) error {
			for i := p.start; i < p.end; i++ {
				if err := dst.expect(i, p.col, converted(src.at(i, p.col), dst.number, src.number)); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func converted(v uint64, to, from *number) uint64 {
	switch {
	case to.float == from.float:
		return v
	case from.float:
		return min(uint64(math.Float64frombits(v)), to.ofFraction(math.MaxUint64))
	case to.size == 8:
		return math.Float64bits(float64(v))
	}
	return math.Float64bits(float64(float32(v)))
}

func planHistogram(p *Plan) {
	p.useShortFloats(1)
	src, bins := p.src, p.c.A
	dst := p.output(uint64Type, bins, 1)
	binOf := func(v uint64) uint64 {
		if src.float {
			return uint64(math.Float64frombits(v) * float64(bins))
		}
		bin, _ := bits.Mul64(v<<(64-8*src.size), uint64(bins))
		return bin
	}
	p.check = func() error {
		want := make([]atomic.Uint64, bins)
		_ = parallel(src.Rows, func(start, end int) error { // it returns only the function's errors
			counts := make([]uint32, bins+1) // a half may round up to 1, which is outside
			for i := start; i < end; i++ {
				counts[binOf(src.at(i, 0))]++
			}
			for bin := range want {
				want[bin].Add(uint64(counts[bin]))
			}
			return nil
		})
		for bin := range want {
			if err := dst.expect(bin, 0, want[bin].Load()); err != nil {
				return err
			}
		}
		return nil
	}
}
