package opt

import (
	"math"
	"math/bits"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// An interval bounds an integer twice: read with a sign, and read without. A Bool is 0 or 1 both ways.
type interval struct {
	min, max   int64
	umin, umax uint64
}

// anyOf returns the interval of all values of t.
func anyOf(t ir.Type) interval {
	if t == ir.Bool {
		return interval{0, 1, 0, 1}
	}
	if !t.IsInt() {
		t = ir.I64
	}
	top := int64(t.Mask() >> 1)
	return interval{-top - 1, top, 0, t.Mask()}
}

func exactly(t ir.Type, c int64) interval {
	return interval{c, c, uint64(c) & t.Mask(), uint64(c) & t.Mask()}
}

// signed returns the values of t from lo to hi, or all if ok is false or they do not fit t.
func signed(t ir.Type, lo, hi int64, ok bool) interval {
	r := anyOf(t)
	if ok && r.min <= lo && hi <= r.max {
		r.min, r.max = lo, hi
	}
	return r.tightened(t)
}

// unsigned is as signed.
func unsigned(t ir.Type, lo, hi uint64, ok bool) interval {
	r := anyOf(t)
	if ok && hi <= r.umax {
		r.umin, r.umax = lo, hi
	}
	return r.tightened(t)
}

// tightened lets each reading bound the other, where it stays on one side of the point at which they part.
func (r interval) tightened(t ir.Type) interval {
	for range 2 {
		if r.min >= 0 || r.max < 0 {
			r.umin, r.umax = max(r.umin, uint64(r.min)&t.Mask()), min(r.umax, uint64(r.max)&t.Mask())
		}
		if lo, hi := t.Wrap(int64(r.umin)), t.Wrap(int64(r.umax)); lo < 0 == (hi < 0) {
			r.min, r.max = max(r.min, lo), min(r.max, hi)
		}
	}
	return r
}

// meet returns what is in both. If nothing is, the code is never reached, and r will do.
func (r interval) meet(s interval, t ir.Type) interval {
	both := interval{max(r.min, s.min), min(r.max, s.max), max(r.umin, s.umin), min(r.umax, s.umax)}
	if both.isEmpty() {
		return r
	}
	if both = both.tightened(t); both.isEmpty() {
		return r
	}
	return both
}

func (r interval) isEmpty() bool { return r.min > r.max || r.umin > r.umax }

func (r interval) join(s interval) interval {
	return interval{min(r.min, s.min), max(r.max, s.max), min(r.umin, s.umin), max(r.umax, s.umax)}
}

// widened returns an interval that holds r and s, with each bound that s passes moved to one of a few fixed places.
func (r interval) widened(s interval, t ir.Type) interval {
	whole := anyOf(t)
	if s.min < r.min {
		if r.min = whole.min; s.min >= -1 {
			r.min = min(s.min, 0)
		}
	}
	if s.max > r.max {
		r.max = whole.max
	}
	if s.umin < r.umin {
		r.umin = 0
	}
	if s.umax > r.umax {
		if r.umax = whole.umax; s.umax <= uint64(whole.max) {
			r.umax = uint64(whole.max)
		}
	}
	return r
}

func (r interval) fitsUint32() bool { return r.umax <= math.MaxUint32 }

func (r interval) fitsInt32() bool { return math.MinInt32 <= r.min && r.max <= math.MaxInt32 }

func addChecked(a, b int64) (int64, bool) { return a + b, a+b > a == (b > 0) }

func subChecked(a, b int64) (int64, bool) { return a - b, a-b < a == (b > 0) }

func mulChecked(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int64(lo), int64(hi)-a>>63&b-b>>63&a == int64(lo)>>63
}

// signedSum returns the bounds of x+y, and whether the sum never wraps as a signed t.
func signedSum(t ir.Type, x, y interval) (lo, hi int64, ok bool) {
	lo, ok1 := addChecked(x.min, y.min)
	hi, ok2 := addChecked(x.max, y.max)
	return lo, hi, ok1 && ok2 && t.Wrap(lo) == lo && t.Wrap(hi) == hi
}

// signedDifference is as signedSum, for x-y.
func signedDifference(t ir.Type, x, y interval) (lo, hi int64, ok bool) {
	lo, ok1 := subChecked(x.min, y.max)
	hi, ok2 := subChecked(x.max, y.min)
	return lo, hi, ok1 && ok2 && t.Wrap(lo) == lo && t.Wrap(hi) == hi
}

func product(t ir.Type, x, y interval) interval {
	lo, hi, ok := int64(math.MaxInt64), int64(math.MinInt64), true
	for _, a := range [2]int64{x.min, x.max} {
		for _, b := range [2]int64{y.min, y.max} {
			p, fits := mulChecked(a, b)
			lo, hi, ok = min(lo, p), max(hi, p), ok && fits
		}
	}
	over, top := bits.Mul64(x.umax, y.umax)
	return signed(t, lo, hi, ok).meet(unsigned(t, x.umin*y.umin, top, over == 0), t)
}

// rangeOfBinary bounds the t that op gives for operands within x and y.
func rangeOfBinary(op ir.Op, t ir.Type, x, y interval) interval {
	width := uint64(t.Bits())
	switch op {
	case ir.OpAdd:
		lo, hi, ok := signedSum(t, x, y)
		top, carry := bits.Add64(x.umax, y.umax, 0)
		return signed(t, lo, hi, ok).meet(unsigned(t, x.umin+y.umin, top, carry == 0), t)
	case ir.OpSub:
		lo, hi, ok := signedDifference(t, x, y)
		return signed(t, lo, hi, ok).meet(unsigned(t, x.umin-y.umax, x.umax-y.umin, x.umin >= y.umax), t)
	case ir.OpMul:
		return product(t, x, y)
	case ir.OpMulWideU:
		return unsigned(t, x.umin*y.umin, x.umax*y.umax, true)
	case ir.OpDivU:
		if y.umin > 0 {
			return unsigned(t, x.umin/y.umax, x.umax/y.umin, true)
		}
	case ir.OpRemU:
		return unsigned(t, 0, min(x.umax, y.umax-1), y.umin > 0)
	case ir.OpDivS:
		if y.min > 0 {
			return signed(t, min(x.min/y.min, x.min/y.max), max(x.max/y.min, x.max/y.max), true)
		}
	case ir.OpRemS: // it has x's sign, and is no further from zero than x, or than y less one
		if y.min > 0 {
			return signed(t, max(min(x.min, 0), 1-y.max), min(max(x.max, 0), y.max-1), true)
		}
		return signed(t, min(x.min, 0), max(x.max, 0), y.umin > 0)
	case ir.OpAnd:
		if t == ir.Bool {
			return unsigned(t, x.umin&y.umin, x.umax&y.umax, true)
		}
		return unsigned(t, 0, min(x.umax, y.umax), true)
	case ir.OpOr:
		return unsigned(t, max(x.umin, y.umin), 1<<bits.Len64(x.umax|y.umax)-1, true)
	case ir.OpXor:
		return unsigned(t, 0, 1<<bits.Len64(x.umax|y.umax)-1, true)
	case ir.OpShl:
		if y.umax < width {
			return product(t, x, unsigned(t, 1<<y.umin, 1<<y.umax, true))
		}
	case ir.OpShrU:
		return unsigned(t, x.umin>>y.umax, x.umax>>y.umin, true)
	case ir.OpShrS:
		return signed(t, min(x.min>>y.umin, x.min>>y.umax), max(x.max>>y.umin, x.max>>y.umax), true)
	case ir.OpMinS:
		return signed(t, min(x.min, y.min), min(x.max, y.max), true)
	case ir.OpMaxS:
		return signed(t, max(x.min, y.min), max(x.max, y.max), true)
	case ir.OpMinU:
		return unsigned(t, min(x.umin, y.umin), min(x.umax, y.umax), true)
	case ir.OpMaxU:
		return unsigned(t, max(x.umin, y.umin), max(x.umax, y.umax), true)
	}
	return anyOf(t)
}

// rangeOfUnary bounds v, whose one operand is within x.
func rangeOfUnary(v *ir.Value, x interval) interval {
	switch t := v.Type; v.Op {
	case ir.OpNeg:
		return rangeOfBinary(ir.OpSub, t, exactly(t, 0), x)
	case ir.OpNot:
		if t == ir.Bool {
			return unsigned(t, 1-x.umax, 1-x.umin, true)
		}
		return signed(t, ^x.max, ^x.min, true)
	case ir.OpTrunc:
		return signed(t, x.min, x.max, true).meet(unsigned(t, x.umin, x.umax, true), t)
	case ir.OpZeroExt:
		return unsigned(t, x.umin, x.umax, true)
	case ir.OpSignExt:
		return signed(t, x.min, x.max, true)
	case ir.OpPopCount, ir.OpLeadingZeros:
		return signed(t, 0, v.Args[0].Type.Bits(), true)
	}
	return anyOf(v.Type)
}

// rangeOfLeaf bounds an integer that has no operands. The limits on a launch are CUDA's.
func rangeOfLeaf(v *ir.Value) interval {
	const maxBlock, maxGrid, maxShared = 1024, 65535, 1 << 20
	grid := int64(maxGrid)
	if v.Aux == 0 {
		grid = math.MaxInt32
	}
	switch v.Op {
	case ir.OpThreadIdx:
		if n := v.Block.Func.BlockDim[v.Aux]; n > 0 {
			return signed(v.Type, 0, int64(n)-1, true)
		}
		return signed(v.Type, 0, maxBlock-1, true)
	case ir.OpBlockDim, ir.OpBarrierCount:
		return signed(v.Type, 1, maxBlock, true)
	case ir.OpBlockIdx:
		return signed(v.Type, 0, grid-1, true)
	case ir.OpGridDim:
		return signed(v.Type, 1, grid, true)
	case ir.OpLane:
		return signed(v.Type, 0, 31, true)
	case ir.OpSharedBytes:
		return signed(v.Type, 0, maxShared, true)
	}
	return anyOf(v.Type)
}
