package opt

// The pass "divide" replaces division by a constant with a multiplication by its
// scaled reciprocal, by the theorems of Granlund and Montgomery ("Division by
// Invariant Integers using Multiplication", 1994). A bound on the dividend
// often allows a shorter form. A 64-bit remainder becomes x - x/y*y, so that it
// shares its division.
//
// The pass "shortdiv" tests whether both operands of a 64-bit division fit 32
// bits, as indices nearly always do, and then divides in 32, several times faster.

import (
	"math/big"
	"math/bits"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func isWordDivision(v *ir.Value) bool { return isDivision(v.Op) && v.Type >= ir.I32 }

func expandDivisions(f *ir.Func) bool {
	if !contains(f.Blocks, isWordDivision) {
		return false
	}
	largest := map[*ir.Value]uint64{} // dividend
	walkRanges(f, func(r *ranges, v *ir.Value) {
		if isWordDivision(v) {
			largest[v] = r.current(v.Args[0]).umax
		}
	})
	return rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		top, ok := largest[v]
		if !ok {
			return nil
		}
		x, y, signed := v.Args[0], v.Args[1], v.Op == ir.OpDivS || v.Op == ir.OpRemS
		var q *ir.Value
		switch {
		case y.Is(0) || y.Is(1) || y.Is(-1):
			return nil
		case y.IsConst() && signed:
			q = divideSigned(b, x, y.Aux)
		case y.IsConst():
			q = divideUnsigned(b, x, y.Uint(), top)
		case v.Type == ir.I64 && v.Op == ir.OpRemS:
			q = b.Op(ir.OpDivS, x, y)
		case v.Type == ir.I64 && v.Op == ir.OpRemU:
			q = b.Op(ir.OpDivU, x, y)
		}
		if q == nil || v.Op == ir.OpDivS || v.Op == ir.OpDivU {
			return q
		}
		if !signed && y.IsConst() && y.Uint()>>32 == 0 { // then the remainder fits 32 bits
			x, y, q = lowHalf(b, x), lowHalf(b, y), lowHalf(b, q)
		}
		return b.Resize(b.Op(ir.OpSub, x, b.Op(ir.OpMul, q, y)), v.Type, false)
	})
}

// reciprocal returns 2^shift / d rounded up, and by how much d times that exceeds 2^shift.
func reciprocal(d uint64, shift int64) (m, excess *big.Int) {
	m, excess = new(big.Int).DivMod(new(big.Int).Lsh(big.NewInt(-1), uint(shift)), new(big.Int).SetUint64(d), new(big.Int))
	return m.Neg(m), excess
}

func lowBits(m *big.Int) int64 {
	return int64(new(big.Int).And(m, new(big.Int).SetUint64(1<<64-1)).Uint64())
}

// divideUnsigned returns x/d, for d > 1 and x at most top.
func divideUnsigned(b *ir.Builder, x *ir.Value, d, top uint64) *ir.Value {
	width, log := x.Type.Bits(), int64(bits.Len64(d-1))
	if d&(d-1) == 0 {
		return withConst(b, ir.OpShrU, x, log)
	}
	for shift := range log {
		// The error, x*excess / (d * 2^(width+shift)), must stay below 1/d.
		if m, excess := reciprocal(d, width+shift); int64(excess.Mul(excess, new(big.Int).SetUint64(top)).BitLen()) <= width+shift {
			return withConst(b, ir.OpShrU, withConst(b, ir.OpMulHiU, x, lowBits(m)), shift)
		}
	}
	// The multiplier has a bit too many. That bit's product is x itself, added without overflow.
	m, _ := reciprocal(d, width+log)
	t := withConst(b, ir.OpMulHiU, x, lowBits(m))
	return withConst(b, ir.OpShrU, b.Op(ir.OpAdd, withConst(b, ir.OpShrU, b.Op(ir.OpSub, x, t), 1), t), log-1)
}

// divideSigned returns x/d, for d other than 0, 1 and -1.
func divideSigned(b *ir.Builder, x *ir.Value, d int64) *ir.Value {
	magnitude := uint64(max(d, -d))
	width, log := x.Type.Bits(), int64(bits.Len64(magnitude-1))
	sign := withConst(b, ir.OpShrS, x, width-1)
	var q *ir.Value
	if magnitude&(magnitude-1) == 0 {
		q = withConst(b, ir.OpShrS, b.Op(ir.OpAdd, x, withConst(b, ir.OpShrU, sign, width-log)), log)
	} else {
		m, _ := reciprocal(magnitude, width+log-1) // its top bit is set, so as a signed number it lacks 2^width
		q = b.Op(ir.OpSub, withConst(b, ir.OpShrS, b.Op(ir.OpAdd, withConst(b, ir.OpMulHiS, x, lowBits(m)), x), log-1), sign)
	}
	if d < 0 {
		return b.Op(ir.OpNeg, q)
	}
	return q
}

func shortenDivisions(f *ir.Func) bool {
	isLong := func(v *ir.Value) bool {
		return (v.Op == ir.OpDivS || v.Op == ir.OpDivU) && v.Type == ir.I64 && !v.Args[1].IsConst()
	}
	return replaceByBlocks(f, isLong, func(b *ir.Builder, v *ir.Value) {
		x, y := v.Args[0], v.Args[1]
		short, long, done := f.NewBlock(), f.NewBlock(), f.NewBlock()
		b.If(withConst(b, ir.OpEq, lowHalf(b, withConst(b, ir.OpShrU, b.Op(ir.OpOr, x, y), 32)), 0), short, long)
		q := at(done, v.Pos).Phi(ir.I64)
		b.Block = short
		q.AddIncoming(short, b.Resize(b.Op(ir.OpDivU, lowHalf(b, x), lowHalf(b, y)), ir.I64, false))
		b.Jump(done)
		b.Block = long
		q.AddIncoming(long, b.Op(v.Op, x, y))
		b.Jump(done)
		b.Block = done
		v.ReplaceWith(q)
	})
}
