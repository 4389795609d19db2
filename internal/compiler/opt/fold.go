package opt

// The pass "fold" applies algebraic identities. Those of integers hold modulo
// 2^width, so they respect wrapping; none changes a float's value. It also gives
// expressions one form, with the constant last and outermost, so that "cse" finds
// equal ones and an address ends in the offset that an instruction can hold.

import (
	"math"
	"math/bits"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func fold(f *ir.Func) bool {
	return rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if x := constantOf(f, v); x != nil {
			return x
		}
		if v.Op.IsCommutative() && v.Args[0].IsConst() {
			v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		}
		if v.Op.IsCommutative() && areSwapped(v.Args[0], v.Args[1]) && len(v.Args) == 2 {
			return b.Op(v.Op, v.Args[0].Args[1:]...)
		}
		switch v.Op {
		case ir.OpAdd:
			return foldAdd(b, v.Args[0], v.Args[1])
		case ir.OpSub:
			return foldSub(b, v.Args[0], v.Args[1])
		case ir.OpMul:
			return foldMul(b, v.Args[0], v.Args[1])
		case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
			return foldDivision(b, v.Op, v.Args[0], v.Args[1])
		case ir.OpAnd, ir.OpOr, ir.OpXor:
			return foldLogic(b, v.Op, v.Args[0], v.Args[1])
		case ir.OpNot:
			return foldNot(b, v.Args[0])
		case ir.OpShl, ir.OpShrS, ir.OpShrU:
			return foldShift(b, v.Op, v.Args[0], v.Args[1])
		case ir.OpEq, ir.OpNe, ir.OpLtS, ir.OpLeS, ir.OpLtU, ir.OpLeU:
			return foldCompare(b, v.Op, v.Args[0], v.Args[1])
		case ir.OpSelect:
			return foldSelect(b, v.Args[0], v.Args[1], v.Args[2])
		case ir.OpAddPtr:
			return foldAddPtr(b, v.Args[0], v.Args[1])
		case ir.OpFDiv:
			return foldFloatDivision(b, v.Args[0], v.Args[1])
		case ir.OpLoad:
			return foldPointerLoad(b, v)
		case ir.OpNonNil:
			if isNonNil(v.Args[0]) {
				return b.Bool(true)
			}
		case ir.OpCheck, ir.OpAssume:
			if v.Args[0].Is(1) {
				return dropped
			}
		}
		return foldConversion(b, v)
	})
}

// areSwapped reports whether x and y are always the same two values, in one order or the other.
func areSwapped(x, y *ir.Value) bool {
	return x.Op == ir.OpSelect && y.Op == ir.OpSelect && x.Args[0] == y.Args[0] && x.Args[1] == y.Args[2] && x.Args[2] == y.Args[1]
}

// scaled matches a value times a constant.
func scaled(v *ir.Value) (x *ir.Value, factor int64, ok bool) {
	if x, c, ok := constOperand(v, ir.OpShl); ok {
		return x, 1 << uint64(uint32(c)), true
	}
	return constOperand(v, ir.OpMul)
}

// offsetOf matches an I64 plus a constant. Only those are regrouped: indices
// are I64, and elsewhere it would lengthen the chains of sums in hash functions.
func offsetOf(v *ir.Value) (x *ir.Value, c int64, ok bool) {
	if v.Type != ir.I64 {
		return v, 0, false
	}
	return constOperand(v, ir.OpAdd)
}

func foldAdd(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if y.IsConst() {
		if y.Is(0) {
			return x
		}
		if a, c, ok := constOperand(x, ir.OpAdd); ok {
			return withConst(b, ir.OpAdd, a, c+y.Aux)
		}
		return nil
	}
	a, c, ok := offsetOf(x)
	d, e, ok2 := offsetOf(y)
	switch {
	case ok || ok2:
		return withConst(b, ir.OpAdd, b.Op(ir.OpAdd, a, d), c+e)
	case x.Op == ir.OpSub && x.Args[1] == y:
		return x.Args[0]
	case y.Op == ir.OpSub && y.Args[1] == x:
		return y.Args[0]
	}
	return nil
}

func foldSub(b *ir.Builder, x, y *ir.Value) *ir.Value {
	a, c, ok := offsetOf(x)
	d, e, ok2 := offsetOf(y)
	switch {
	case x == y:
		return b.Const(x.Type, 0)
	case y.IsConst():
		return withConst(b, ir.OpAdd, x, -y.Aux)
	case x.IsConst() && ok2:
		return b.Op(ir.OpSub, b.Const(x.Type, x.Aux-e), d)
	case ok || ok2:
		return withConst(b, ir.OpAdd, b.Op(ir.OpSub, a, d), c-e)
	case x.Op == ir.OpAdd && x.Args[0] == y:
		return x.Args[1]
	case x.Op == ir.OpAdd && x.Args[1] == y:
		return x.Args[0]
	}
	return nil
}

func foldMul(b *ir.Builder, x, y *ir.Value) *ir.Value {
	switch {
	case !y.IsConst():
		return nil
	case y.Is(0):
		return y
	case y.Is(-1):
		return b.Op(ir.OpNeg, x)
	case bits.OnesCount64(y.Uint()) == 1:
		return withConst(b, ir.OpShl, x, int64(bits.TrailingZeros64(y.Uint())))
	}
	return foldScaling(b, x, y.Aux)
}

// foldScaling simplifies x times a constant.
func foldScaling(b *ir.Builder, x *ir.Value, factor int64) *ir.Value {
	if a, c, ok := scaled(x); ok {
		return withConst(b, ir.OpMul, a, c*factor)
	}
	if a, c, ok := offsetOf(x); ok {
		return withConst(b, ir.OpAdd, withConst(b, ir.OpMul, a, factor), c*factor)
	}
	return nil
}

func foldDivision(b *ir.Builder, op ir.Op, x, y *ir.Value) *ir.Value {
	isRem, signed := op == ir.OpRemS || op == ir.OpRemU, op == ir.OpDivS || op == ir.OpRemS
	switch {
	case !y.IsConst():
	case isRem && (y.Is(1) || signed && y.Is(-1)):
		return b.Const(x.Type, 0)
	case y.Is(1) || signed && y.Is(-1):
		return b.Op(ir.OpMul, x, y)
	case signed || bits.OnesCount64(y.Uint()) != 1:
	case isRem:
		return withConst(b, ir.OpAnd, x, y.Aux-1)
	default:
		return withConst(b, ir.OpShrU, x, int64(bits.TrailingZeros64(y.Uint())))
	}
	return nil
}

// foldFloatDivision multiplies by the reciprocal of a power of two, which is exact.
func foldFloatDivision(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if !y.IsConst() {
		return nil
	}
	if fraction, exponent := math.Frexp(y.Float()); math.Abs(fraction) != 0.5 || exponent < -100 || exponent > 100 {
		return nil
	}
	return b.Op(ir.OpNoFuse, b.Op(ir.OpFMul, x, b.Float(x.Type, 1/y.Float())))
}

func foldLogic(b *ir.Builder, op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case x == y && op == ir.OpXor:
		return b.Const(x.Type, 0)
	case x == y, y.Is(0) && op != ir.OpAnd, y.Is(-1) && op == ir.OpAnd:
		return x
	case y.Is(-1) && op == ir.OpXor:
		return b.Op(ir.OpNot, x)
	case y.Is(0) || y.Is(-1):
		return y
	case y.IsConst():
		if a, c, ok := constOperand(x, op); ok {
			return b.Op(op, a, withConst(b, op, y, c))
		}
		if op == ir.OpAnd && possibleBits(x, bitsDepth)&^y.Uint() == 0 {
			return x
		}
	case op != ir.OpAnd && x.Type >= ir.I32:
		for range 2 {
			a, left, ok := constOperand(x, ir.OpShl)
			if d, right, ok2 := constOperand(y, ir.OpShrU); ok && ok2 && a == d && left > 0 && right > 0 && left+right == x.Type.Bits() {
				return b.Op(ir.OpRotl, a, x.Args[1])
			}
			x, y = y, x
		}
	}
	return nil
}

// negations has, for each integer comparison, the one that is its opposite when the operands are swapped.
var negations = map[ir.Op]ir.Op{
	ir.OpEq: ir.OpNe, ir.OpNe: ir.OpEq, ir.OpLtS: ir.OpLeS, ir.OpLeS: ir.OpLtS, ir.OpLtU: ir.OpLeU, ir.OpLeU: ir.OpLtU,
}

func foldNot(b *ir.Builder, x *ir.Value) *ir.Value {
	if op, ok := negations[x.Op]; ok {
		return b.Op(op, x.Args[1], x.Args[0])
	}
	if x.Op == ir.OpNot {
		return x.Args[0]
	}
	return nil
}

func foldShift(b *ir.Builder, op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case y.Is(0) || x.Is(0):
		return x
	case !y.IsConst():
		return nil
	case y.Uint() >= uint64(x.Type.Bits()) && op == ir.OpShrS:
		return withConst(b, op, x, x.Type.Bits()-1)
	case y.Uint() >= uint64(x.Type.Bits()):
		return b.Const(x.Type, 0)
	case op == ir.OpShl:
		return foldScaling(b, x, 1<<y.Aux)
	}
	if a, c, ok := constOperand(x, op); ok && 0 <= c && c < 64 {
		return withConst(b, op, a, c+y.Aux)
	}
	return nil
}

func foldCompare(b *ir.Builder, op ir.Op, x, y *ir.Value) *ir.Value {
	equality := op == ir.OpEq || op == ir.OpNe
	switch {
	case x == y:
		return b.Bool(op == ir.OpEq || op == ir.OpLeS || op == ir.OpLeU)
	case op == ir.OpLtU && y.Is(0), op == ir.OpLeU && x.Is(0):
		return b.Bool(op == ir.OpLeU)
	case !equality || !y.IsConst():
	case x.Type == ir.Bool && y.Is(1) == (op == ir.OpEq):
		return x
	case x.Type == ir.Bool:
		return b.Op(ir.OpNot, x)
	case x.Type == ir.Ptr && isOwnObject(stripOffsets(x)):
		return b.Bool(op == ir.OpNe)
	case x.Op == ir.OpZeroExt && x.Args[0].Type == ir.Bool && y.Uint() <= 1:
		return withConst(b, op, x.Args[0], y.Aux)
	case x.Op == ir.OpSelect && allConstant(x.Args[1:]):
		return b.Op(ir.OpSelect, x.Args[0], b.Op(op, x.Args[1], y), b.Op(op, x.Args[2], y))
	}
	return nil
}

func foldSelect(b *ir.Builder, cond, x, y *ir.Value) *ir.Value {
	switch {
	case x == y || cond.Is(1):
		return x
	case cond.Is(0):
		return y
	case cond.Op == ir.OpNot:
		return b.Op(ir.OpSelect, cond.Args[0], y, x)
	case x.Op == ir.OpSelect && x.Args[0] == cond:
		return b.Op(ir.OpSelect, cond, x.Args[1], y)
	case y.Op == ir.OpSelect && y.Args[0] == cond:
		return b.Op(ir.OpSelect, cond, x, y.Args[2])
	case x.Type != ir.Bool:
		return foldMinMax(b, cond, x, y)
	case x.Is(1):
		return b.Op(ir.OpOr, cond, y)
	case y.Is(0):
		return b.Op(ir.OpAnd, cond, x)
	case x.Is(0):
		return b.Op(ir.OpAnd, b.Op(ir.OpNot, cond), y)
	case y.Is(1):
		return b.Op(ir.OpOr, b.Op(ir.OpNot, cond), x)
	}
	return nil
}

func foldMinMax(b *ir.Builder, cond, x, y *ir.Value) *ir.Value {
	least, greatest := ir.OpMinS, ir.OpMaxS
	switch cond.Op {
	case ir.OpLtU, ir.OpLeU:
		least, greatest = ir.OpMinU, ir.OpMaxU
	case ir.OpLtS, ir.OpLeS:
	default:
		return nil
	}
	low, high := cond.Args[0], cond.Args[1]
	switch {
	case x == low && y == high:
		return b.Op(least, x, y)
	case x == high && y == low:
		return b.Op(greatest, x, y)
	case x.Type != ir.I32:
		// A 64-bit minimum is a comparison and selects again.
	case cond.Op == ir.OpLeU && y == high && isDifference(x, high, low),
		cond.Op == ir.OpLtU && x == low && isDifference(y, low, high):
		// if s >= p { s -= p }: when s < p the difference wraps to more than s.
		return b.Op(ir.OpMinU, x, y)
	}
	return nil
}

// isDifference reports whether v is x - y.
func isDifference(v, x, y *ir.Value) bool {
	if v.Op == ir.OpAdd && y.IsConst() {
		return v.Args[0] == x && v.Args[1].Is(-y.Aux)
	}
	return v.Op == ir.OpSub && v.Args[0] == x && v.Args[1] == y
}

func foldAddPtr(b *ir.Builder, p, offset *ir.Value) *ir.Value {
	base, c, hasOffset := constOperand(p, ir.OpAddPtr)
	x, d, isSum := offsetOf(offset)
	switch {
	case offset.Is(0):
		return p
	case hasOffset && offset.IsConst():
		return b.Offset(base, c+offset.Aux)
	case hasOffset || isSum:
		return b.Offset(b.Op(ir.OpAddPtr, base, x), c+d)
	}
	return nil
}

// foldPointerLoad reads a pointer from read-only data.
func foldPointerLoad(b *ir.Builder, v *ir.Value) *ir.Value {
	if base, offset := splitAddress(v.Args[0]); isReadOnly(base) && v.Type.Size() == 8 {
		for _, r := range base.Global.Pointers {
			if r.Offset == offset {
				return reinterpret(b, b.Offset(b.Func.GlobalAddr(r.Target), r.Addend), v.Type)
			}
		}
	}
	return nil
}
