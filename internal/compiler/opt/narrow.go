package opt

// The pass "narrow" does in 32 bits what the range analysis shows to fit. A GPU
// has no 64-bit integer unit, and Go's int has 64. The low half of a sum, a
// product or a bitwise operation depends only on the low halves of its operands,
// so there it is enough that the result fits. For the others the operands must.

import (
	"math"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A narrowing is the operation to do on the low halves, and how to extend its result.
type narrowing struct {
	op     ir.Op
	signed bool
}

// unsignedOps has what a signed operation equals on values that are not negative.
var unsignedOps = map[ir.Op]ir.Op{
	ir.OpLtS: ir.OpLtU, ir.OpLeS: ir.OpLeU, ir.OpMinS: ir.OpMinU, ir.OpMaxS: ir.OpMaxU,
	ir.OpDivS: ir.OpDivU, ir.OpRemS: ir.OpRemU, ir.OpShrS: ir.OpShrU, ir.OpSToF: ir.OpUToF,
}

func narrow(f *ir.Func) bool {
	isOffset := make([]bool, f.NumValues()) // of a 64-bit address, into which a wide product is added for free
	for v := range f.Values() {
		if v.Op == ir.OpAddPtr {
			p := object(v)
			isOffset[v.Args[1].ID] = isOffset[v.Args[1].ID] || !isOwnObject(p) || isReadOnly(p)
		}
	}
	chosen := map[*ir.Value]narrowing{}
	walkRanges(f, func(r *ranges, v *ir.Value) {
		if n, ok := chooseNarrowing(r, v, isOffset[v.ID]); ok {
			chosen[v] = n
		}
	})
	if len(chosen) == 0 {
		return false
	}
	rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if n, ok := chosen[v]; ok && v.Op != ir.OpPhi {
			return n.apply(b, v)
		}
		return nil
	})
	narrowPhis(f, chosen)
	return true
}

func chooseNarrowing(r *ranges, v *ir.Value, isOffset bool) (narrowing, bool) {
	if len(v.Args) == 0 || v.Type != ir.I64 && v.Args[0].Type != ir.I64 {
		return narrowing{}, false
	}
	allUnsigned, allSigned := true, true
	for _, a := range v.Args {
		if a.Type == ir.I64 && v.Op != ir.OpPhi {
			allUnsigned, allSigned = allUnsigned && r.current(a).fitsUint32(), allSigned && r.current(a).fitsInt32()
		}
	}
	switch result := r.of[v.ID]; v.Op {
	case ir.OpMul, ir.OpShl:
		fits := result.fitsUint32() || result.fitsInt32()
		if v.Op == ir.OpMul && !fits || isOffset && (v.Op == ir.OpMul || v.Args[1].IsConst() && v.Args[1].Uint() < 31) {
			if allUnsigned {
				return narrowing{ir.OpMulWideU, false}, true
			} else if allSigned {
				return narrowing{ir.OpMulWideS, true}, true
			}
		}
		return narrowing{v.Op, !result.fitsUint32()}, fits
	case ir.OpAdd, ir.OpSub, ir.OpNeg, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpPhi:
		return narrowing{v.Op, !result.fitsUint32()}, v.Type == ir.I64 && (result.fitsUint32() || result.fitsInt32())
	case ir.OpEq, ir.OpNe, ir.OpLtU, ir.OpLeU:
		// The low half of a negative index is 2^31 or more, and so still past a small length.
		if index, length := r.current(v.Args[0]), r.current(v.Args[1]); v.Op >= ir.OpLtU &&
			length.umax <= math.MaxInt32 && index.min >= math.MinInt32 && index.max <= math.MaxUint32 {
			return narrowing{op: v.Op}, true
		}
		return narrowing{op: v.Op}, allUnsigned || allSigned // extending a sign keeps the unsigned order too
	case ir.OpMinU, ir.OpMaxU, ir.OpDivU, ir.OpRemU, ir.OpShrU, ir.OpUToF:
		return narrowing{op: v.Op}, allUnsigned
	}
	op, ok := unsignedOps[v.Op]
	if allUnsigned {
		return narrowing{op: op}, ok
	}
	return narrowing{v.Op, true}, ok && allSigned && (v.Op != ir.OpDivS || r.current(v.Args[0]).min > math.MinInt32)
}

func lowHalf(b *ir.Builder, x *ir.Value) *ir.Value {
	if x.Type != ir.I64 {
		return x
	}
	return b.Resize(x, ir.I32, false)
}

func (n narrowing) apply(b *ir.Builder, v *ir.Value) *ir.Value {
	args := make([]*ir.Value, len(v.Args))
	for i, a := range v.Args {
		args[i] = lowHalf(b, a)
	}
	isWide := n.op == ir.OpMulWideU || n.op == ir.OpMulWideS
	if isWide && v.Op == ir.OpShl {
		args[1] = b.Const(ir.I32, 1<<args[1].Aux)
	}
	if isWide || v.Type != ir.I64 {
		return b.Emit(n.op, v.Type, args...)
	}
	return b.Resize(b.Op(n.op, args...), ir.I64, n.signed)
}

// narrowPhis makes each chosen phi the extension of a new one.
func narrowPhis(f *ir.Func, chosen map[*ir.Value]narrowing) {
	for _, block := range f.Blocks {
		var phis, extensions []*ir.Value
		for _, v := range block.Phis() {
			n, ok := chosen[v]
			if !ok {
				phis = append(phis, v)
				continue
			}
			low := f.NewValue(ir.OpPhi, ir.I32)
			low.Block, low.Pos = block, v.Pos
			for i, from := range v.Blocks {
				low.AddIncoming(from, lowHalf(at(from, v.Pos), v.Args[i]))
			}
			if v.Op, v.Args, v.Blocks = ir.OpZeroExt, []*ir.Value{low}, nil; n.signed {
				v.Op = ir.OpSignExt
			}
			phis, extensions = append(phis, low), append(extensions, v)
		}
		block.Values = append(append(phis, extensions...), block.Values[len(phis):]...)
	}
}
