package opt

// These are the rules of "fold" for conversions. Most undo the packing of values
// into words, which "promote" and "coalesce" do, and follow from where each bit goes.

import "github.com/purecuda/purecuda/internal/compiler/ir"

// bitsDepth bounds how far the origin of bits is followed: through a word made of eight bytes.
const bitsDepth = 10

// foldConversions is all of "fold" that keeps the instructions that "narrow" chose.
// It also takes the low half of x+c from that of x, so that "merge" sees which indices are neighbours.
func foldConversions(f *ir.Func) bool {
	return rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpTrunc && v.Type == ir.I32 && v.Args[0].Op == ir.OpAdd && v.Args[0].Args[1].IsConst() {
			return b.Op(ir.OpAdd, lowHalf(b, v.Args[0].Args[0]), lowHalf(b, v.Args[0].Args[1]))
		}
		return foldConversion(b, v)
	})
}

func foldConversion(b *ir.Builder, v *ir.Value) *ir.Value {
	if len(v.Args) != 1 {
		return nil
	}
	switch x := v.Args[0]; v.Op {
	case ir.OpBitcast:
		if x.Op == ir.OpBitcast {
			return reinterpret(b, x.Args[0], v.Type)
		}
		if x.Type == v.Type {
			return x
		}
	case ir.OpZeroExt, ir.OpSignExt:
		if x.Op == ir.OpZeroExt || x.Op == v.Op {
			return b.Emit(x.Op, v.Type, x.Args[0])
		}
	case ir.OpTrunc:
		if x.Op == ir.OpZeroExt || x.Op == ir.OpSignExt || x.Op == ir.OpTrunc {
			return b.Resize(x.Args[0], v.Type, x.Op == ir.OpSignExt)
		}
		return findBits(x, 0, v.Type, bitsDepth)
	case ir.OpSToF, ir.OpUToF:
		if x.Op == ir.OpZeroExt && x.Args[0].Type != ir.Bool {
			return b.Emit(ir.OpUToF, v.Type, x.Args[0])
		}
		if x.Op == ir.OpSignExt && v.Op == ir.OpSToF {
			return b.Emit(ir.OpSToF, v.Type, x.Args[0])
		}
	case ir.OpFToF:
		return foldNarrowedFloat(b, v)
	case ir.OpNoFuse:
		// A phi, a load or a parameter may yet turn out to be a product.
		if ir.OpFAdd <= x.Op && x.Op <= ir.OpFToF && x.Op != ir.OpFMul && x.Op != ir.OpFToF || x.Op == ir.OpNoFuse {
			return x
		}
	}
	return nil
}

// foldNarrowedFloat does float32(math.Sqrt(float64(x))) and the like in F32, which gives the same result.
func foldNarrowedFloat(b *ir.Builder, v *ir.Value) *ir.Value {
	x := v.Args[0]
	for x.Op == ir.OpNoFuse {
		x = x.Args[0]
	}
	switch x.Op {
	case ir.OpSqrt, ir.OpFAbs, ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRoundEven:
		if from := x.Args[0]; v.Type == ir.F32 && from.Op == ir.OpFToF && from.Args[0].Type == ir.F32 {
			return b.Op(x.Op, from.Args[0])
		}
	}
	return nil
}

// possibleBits returns the bits of the integer v that may be set.
func possibleBits(v *ir.Value, depth int) uint64 {
	mask := v.Type.Mask()
	if v.Type == ir.Bool {
		return 1
	}
	if v.IsConst() {
		return v.Uint()
	}
	if depth == 0 {
		return mask
	}
	switch v.Op {
	case ir.OpZeroExt:
		return possibleBits(v.Args[0], depth-1)
	case ir.OpOr:
		return possibleBits(v.Args[0], depth-1) | possibleBits(v.Args[1], min(depth-1, 2))
	case ir.OpAnd:
		return possibleBits(v.Args[1], 0)
	case ir.OpShl:
		if count := v.Args[1]; count.IsConst() {
			return possibleBits(v.Args[0], depth-1) << count.Uint() & mask
		}
	case ir.OpShrU:
		if count := v.Args[1]; count.IsConst() {
			return mask >> count.Uint()
		}
	}
	return mask
}

// findBits returns an existing t that equals the bits of v from shift up, or nil.
func findBits(v *ir.Value, shift int64, t ir.Type, depth int) *ir.Value {
	if v.Type == t && shift == 0 {
		return v
	}
	if depth == 0 || shift < 0 || shift+t.Bits() > v.Type.Bits() {
		return nil
	}
	switch v.Op {
	case ir.OpZeroExt, ir.OpTrunc:
		return findBits(v.Args[0], shift, t, depth-1)
	case ir.OpOr:
		for i, a := range v.Args {
			if possibleBits(a, bitsDepth)>>shift&t.Mask() == 0 {
				return findBits(v.Args[1-i], shift, t, depth-1)
			}
		}
	case ir.OpShl:
		if count := v.Args[1]; count.IsConst() {
			return findBits(v.Args[0], shift-int64(count.Uint()), t, depth-1)
		}
	case ir.OpShrU:
		if count := v.Args[1]; count.IsConst() {
			return findBits(v.Args[0], shift+int64(count.Uint()), t, depth-1)
		}
	}
	return nil
}
