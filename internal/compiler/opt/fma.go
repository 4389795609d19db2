package opt

// The pass "fma" fuses a product into the sum or difference that uses it. Go
// allows that unless a conversion stands between them, which is OpNoFuse here.
// The driver is never left to fuse, so a GPU and the emulator agree.

import "github.com/purecuda/purecuda/internal/compiler/ir"

func fuseProducts(f *ir.Func) bool {
	uses := f.Uses()
	return rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpFAdd && v.Op != ir.OpFSub {
			return nil
		}
		x, y := v.Args[0], v.Args[1]
		negated := func(a *ir.Value) *ir.Value {
			if v.Op == ir.OpFSub {
				return b.Op(ir.OpFNeg, a)
			}
			return a
		}
		switch {
		case x.Op == ir.OpFMul && (y.Op != ir.OpFMul || uses[x.ID] <= uses[y.ID]):
			return b.Op(ir.OpFMA, x.Args[0], x.Args[1], negated(y))
		case y.Op == ir.OpFMul:
			return b.Op(ir.OpFMA, negated(y.Args[0]), y.Args[1], x)
		}
		return nil
	})
}
