package opt

// The pass "const" computes operations whose operands are constants, and loads
// from read-only data at constant offsets. It follows ir's definition of each
// operation, and leaves to the GPU whatever that does not fix: NaNs, division by
// zero, conversions out of range and approximations.

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func evaluateConstants(f *ir.Func) bool {
	return rewrite(f, func(_ *ir.Builder, v *ir.Value) *ir.Value { return constantOf(f, v) })
}

// constantOf returns v's value if that is a constant or the address of a global.
func constantOf(f *ir.Func, v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpLoad:
		return loadConstant(f, v)
	case ir.OpBlockDim, ir.OpThreadIdx:
		if n := int64(f.BlockDim[v.Aux]); n == 1 && v.Op == ir.OpThreadIdx {
			return f.Const(ir.I32, 0)
		} else if n > 0 && v.Op == ir.OpBlockDim {
			return f.Const(ir.I32, n)
		}
	case ir.OpResult:
		if from := v.Args[0]; from.Op.IsPure() && allConstant(from.Args) {
			return f.Const(v.Type, carryResults(from)[v.Aux])
		}
	}
	return evaluate(f, v.Op, v.Type, v.Args)
}

func allConstant(values []*ir.Value) bool {
	for _, v := range values {
		if !v.IsConst() {
			return false
		}
	}
	return len(values) > 0
}

// evaluate returns the result of op, or nil if it is not a known constant.
func evaluate(f *ir.Func, op ir.Op, t ir.Type, args []*ir.Value) *ir.Value {
	if !op.IsPure() || t == ir.Void || !allConstant(args) {
		return nil
	}
	x, y := args[0], args[len(args)-1]
	var result int64
	var ok bool
	switch {
	case op == ir.OpSelect:
		return args[2-x.Aux]
	case op == ir.OpBitcast:
		result, ok = x.Aux, true
	case op == ir.OpPermute:
		result, ok = permute(args[1].Uint()<<32|x.Uint(), y.Aux), true
	case x.Type.IsFloat() || t.IsFloat():
		result, ok = evaluateFloat(op, t, args)
	case op.IsCompare():
		result, ok = boolBit(compareConstants(op, x, y)), true
	default:
		result, ok = evaluateInteger(op, x, y)
	}
	if !ok {
		return nil
	}
	return f.Const(t, result)
}

func boolBit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func permute(bytes uint64, selector int64) (result int64) {
	for i := range 4 {
		result |= int64(bytes>>(selector>>(4*i)&7*8)&0xff) << (8 * i)
	}
	return result
}

func compareConstants(op ir.Op, x, y *ir.Value) bool {
	switch op {
	case ir.OpEq:
		return x.Aux == y.Aux
	case ir.OpNe:
		return x.Aux != y.Aux
	case ir.OpLtS:
		return x.Aux < y.Aux
	case ir.OpLeS:
		return x.Aux <= y.Aux
	case ir.OpLtU:
		return x.Uint() < y.Uint()
	}
	return x.Uint() <= y.Uint()
}

// evaluateInteger returns a result whose bits past the type's do not matter.
func evaluateInteger(op ir.Op, x, y *ir.Value) (int64, bool) {
	a, b, ua, ub, width := x.Aux, y.Aux, x.Uint(), y.Uint(), uint64(x.Type.Bits())
	if isDivision(op) && b == 0 {
		return 0, false
	}
	var r int64
	switch op {
	case ir.OpAdd:
		r = a + b
	case ir.OpSub:
		r = a - b
	case ir.OpMul, ir.OpMulWideS:
		r = a * b
	case ir.OpMulWideU:
		r = int64(ua * ub)
	case ir.OpMulHiU, ir.OpMulHiS:
		hi, lo := bits.Mul64(ua, ub)
		if r = int64(hi); width == 32 {
			r = int64(lo >> 32)
		}
		if op == ir.OpMulHiS {
			r -= a>>63&b + b>>63&a
		}
	case ir.OpDivS:
		r = a / b
	case ir.OpDivU:
		r = int64(ua / ub)
	case ir.OpRemS:
		r = a % b
	case ir.OpRemU:
		r = int64(ua % ub)
	case ir.OpNeg:
		r = -a
	case ir.OpAnd:
		r = a & b
	case ir.OpOr:
		r = a | b
	case ir.OpXor:
		r = a ^ b
	case ir.OpNot:
		r = ^a
	case ir.OpShl:
		r = a << ub
	case ir.OpShrS:
		r = a >> ub
	case ir.OpShrU:
		r = int64(ua >> ub)
	case ir.OpRotl:
		r = int64(ua<<(ub%width) | ua>>(width-ub%width))
	case ir.OpMinS:
		r = min(a, b)
	case ir.OpMaxS:
		r = max(a, b)
	case ir.OpMinU:
		r = int64(min(ua, ub))
	case ir.OpMaxU:
		r = int64(max(ua, ub))
	case ir.OpPopCount:
		r = int64(bits.OnesCount64(ua))
	case ir.OpLeadingZeros:
		r = int64(width) - int64(bits.Len64(ua))
	case ir.OpReverseBits:
		r = int64(bits.Reverse64(ua) >> (64 - width))
	case ir.OpTrunc, ir.OpSignExt:
		r = a
	case ir.OpZeroExt:
		r = int64(ua)
	case ir.OpNonNil:
		r = boolBit(a != 0)
	default:
		return 0, false
	}
	return r, true
}

func isDivision(op ir.Op) bool { return ir.OpDivS <= op && op <= ir.OpRemU }

func carryResults(v *ir.Value) [2]int64 {
	x, y, in := v.Args[0].Uint(), v.Args[1].Uint(), v.Args[2].Uint()&1
	result, out := bits.Add64(x, y, in)
	if v.Op == ir.OpSubBorrow {
		result, out = bits.Sub64(x, y, in)
	}
	if v.Args[0].Type == ir.I32 {
		out = result >> 32 & 1
	}
	return [2]int64{int64(result), int64(out)}
}

// evaluateFloat works in float64. For F32 that rounds twice, which is harmless
// for sums, products, quotients and roots, since float64 has over twice the digits.
func evaluateFloat(op ir.Op, t ir.Type, args []*ir.Value) (int64, bool) {
	x := args[0]
	a, b := x.Float(), args[len(args)-1].Float()
	var r float64
	switch op {
	case ir.OpFEq:
		return boolBit(a == b), true
	case ir.OpFNe:
		return boolBit(a != b), true
	case ir.OpFLt:
		return boolBit(a < b), true
	case ir.OpFLe:
		return boolBit(a <= b), true
	case ir.OpFToS:
		return int64(a), math.Abs(a) < math.Ldexp(1, int(t.Bits())-1)
	case ir.OpFToU:
		return int64(uint64(a)), a >= 0 && a < math.Ldexp(1, int(t.Bits()))
	case ir.OpSToF:
		if r = float64(x.Aux); t == ir.F32 {
			r = float64(float32(x.Aux))
		}
	case ir.OpUToF:
		if r = float64(x.Uint()); t == ir.F32 {
			r = float64(float32(x.Uint()))
		}
	case ir.OpFAdd:
		r = a + b
	case ir.OpFSub:
		r = a - b
	case ir.OpFMul:
		r = a * b
	case ir.OpFDiv:
		r = a / b
	case ir.OpFNeg:
		r = -a
	case ir.OpFAbs:
		r = math.Abs(a)
	case ir.OpSqrt:
		r = math.Sqrt(a)
	case ir.OpFToF, ir.OpNoFuse:
		r = a
	default:
		return 0, false
	}
	if t == ir.F32 {
		return int64(math.Float32bits(float32(r))), !math.IsNaN(r)
	}
	return int64(math.Float64bits(r)), !math.IsNaN(r)
}

func loadConstant(f *ir.Func, v *ir.Value) *ir.Value {
	base, offset := splitAddress(v.Args[0])
	g, n := base.Global, v.Type.Size()
	if base.Op != ir.OpGlobal || g.Shared || offset < 0 || offset > g.Size-n {
		return nil
	}
	for _, r := range g.Pointers {
		if r.Offset < offset+n && offset < r.Offset+8 {
			return nil // fold takes these, since an addend needs an instruction
		}
	}
	var word [8]byte
	copy(word[:n], g.Data[min(offset, int64(len(g.Data))):])
	return f.Const(v.Type, int64(binary.LittleEndian.Uint64(word[:])))
}
