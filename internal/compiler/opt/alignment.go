package opt

import "github.com/purecuda/purecuda/internal/compiler/ir"

// alignmentOf returns a power of two, at most vectorBytes, that the pointer or integer v is a multiple of.
func alignmentOf(v *ir.Value) int64 { return alignmentWithin(v, map[*ir.Value]bool{}, 10) }

// alignmentWithin takes the phis that it is inside to be aligned. That is sound
// by induction, since no operation here is less aligned than all its operands.
func alignmentWithin(v *ir.Value, inside map[*ir.Value]bool, depth int) int64 {
	if depth == 0 {
		return 1
	}
	arg := func(i int) int64 { return alignmentWithin(v.Args[i].Resolve(), inside, depth-1) }
	n := int64(vectorBytes)
	switch v.Op {
	case ir.OpConst:
		n |= v.Aux
	case ir.OpGlobal:
		n = ir.VariableAlign
	case ir.OpAligned:
		n = v.Aux
	case ir.OpAdd, ir.OpSub, ir.OpAddPtr:
		n = min(arg(0), arg(1))
	case ir.OpMul:
		n = arg(0) * arg(1)
	case ir.OpShl:
		if n = arg(0); v.Args[1].IsConst() {
			n <<= min(v.Args[1].Uint(), 8)
		}
	case ir.OpPhi:
		if !inside[v] {
			inside[v] = true
			for i := 0; i < len(v.Args) && n > 1; i++ {
				n = min(n, alignmentWithin(v.Args[i].Resolve(), inside, depth/2))
			}
			inside[v] = false
		}
	default:
		n = 1
	}
	return min(n&-n, vectorBytes)
}
