package opt

// The pass "expand" replaces a clear or a copy of small constant size by loads
// and stores, which "promote" understands. All loads come first, so the two
// ranges may overlap. The pass "memloops" makes loops of the others; a copy
// runs backwards if its destination starts inside its source.

import "github.com/purecuda/purecuda/internal/compiler/ir"

func isBulk(v *ir.Value) bool { return v.Op == ir.OpZero || v.Op == ir.OpMove }

// unitOf returns the widest type that a clear or a copy is aligned for.
func unitOf(v *ir.Value) ir.Type { return ir.Int(min(v.Aux&-v.Aux, 8)) }

func expandShort(f *ir.Func) bool {
	if !contains(f.Blocks, isBulk) {
		return false
	}
	return rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !isBulk(v) {
			return nil
		}
		bytes, t := v.Args[len(v.Args)-1], unitOf(v)
		if !bytes.IsConst() || bytes.Uint() > uint64(maxExpanded*t.Size()) {
			return nil
		}
		words := make([]*ir.Value, bytes.Aux/t.Size())
		for i := range words {
			if words[i] = b.Const(t, 0); v.Op == ir.OpMove {
				words[i] = b.Load(t, b.Offset(v.Args[1], int64(i)*t.Size()))
			}
		}
		for i, w := range words {
			b.Store(b.Offset(v.Args[0], int64(i)*t.Size()), w)
		}
		return dropped
	})
}

func expandLong(f *ir.Func) bool {
	return replaceByBlocks(f, isBulk, func(b *ir.Builder, v *ir.Value) {
		dst, bytes, t := v.Args[0], v.Args[len(v.Args)-1], unitOf(v)
		if v.Op == ir.OpZero {
			forEachOffset(b, bytes, t.Size(), func(offset *ir.Value) { b.Store(b.Op(ir.OpAddPtr, dst, offset), b.Const(t, 0)) })
			return
		}
		src, backwards := v.Args[1], b.Bool(false)
		if objectsOverlap(object(dst), object(src)) {
			backwards = b.Op(ir.OpLtU, b.Op(ir.OpSub, b.Emit(ir.OpBitcast, ir.I64, dst), b.Emit(ir.OpBitcast, ir.I64, src)), bytes)
		}
		last := withConst(b, ir.OpAdd, bytes, -t.Size())
		forEachOffset(b, bytes, t.Size(), func(offset *ir.Value) {
			offset = b.Op(ir.OpSelect, backwards, b.Op(ir.OpSub, last, offset), offset)
			b.Store(b.Op(ir.OpAddPtr, dst, offset), b.Load(t, b.Op(ir.OpAddPtr, src, offset)))
		})
	})
}

// forEachOffset writes a loop over 0, step and so on, below bytes.
func forEachOffset(b *ir.Builder, bytes *ir.Value, step int64, body func(offset *ir.Value)) {
	before, loop, done := b.Block, b.Func.NewBlock(), b.Func.NewBlock()
	zero := b.Const(ir.I64, 0)
	b.If(b.Op(ir.OpLtS, zero, bytes), loop, done)
	b.Block = loop
	offset := b.Phi(ir.I64)
	body(offset)
	next := withConst(b, ir.OpAdd, offset, step)
	offset.AddIncoming(before, zero)
	offset.AddIncoming(loop, next)
	b.If(b.Op(ir.OpLtS, next, bytes), loop, done)
	b.Block = done
}
