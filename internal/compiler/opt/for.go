package opt

// The pass "for" replaces OpFor by a grid-stride loop along each axis, around a
// call. Thread t of T takes the indices t, t+T and so on, so each index is
// taken once whatever the grid. A count is below 2^63 and T below 2^41, so the
// unsigned sum never wraps.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func expandFor(f *ir.Func) bool {
	results := resultsOf(f)
	return replaceByBlocks(f, func(v *ir.Value) bool { return v.Op == ir.OpFor }, func(b *ir.Builder, v *ir.Value) {
		v.Callee.Inline = true
		n := v.Callee.Indices
		for _, count := range v.Args[:n] {
			b.Op(ir.OpAssume, b.Op(ir.OpLeS, b.Const(ir.I64, 0), count))
		}
		last := loopAlong(b, v, n-1, slices.Clone(v.Args))
		for _, r := range results[v] {
			r.ReplaceWith(last[r.Aux])
		}
	})
}

// loopAlong writes the loops of the axes from axis down to 0, and returns the
// last results. args are the call's, with counts for the indices still to come.
func loopAlong(b *ir.Builder, v *ir.Value, axis int, args []*ir.Value) []*ir.Value {
	callee := v.Callee
	if axis < 0 {
		return b.Call(callee, args...)
	}
	wide := func(op ir.Op) *ir.Value { return b.Resize(b.Axis(op, axis), ir.I64, false) }
	count, blockDim := args[axis], wide(ir.OpBlockDim)
	first := b.Op(ir.OpAdd, b.Op(ir.OpMul, wide(ir.OpBlockIdx), blockDim), wide(ir.OpThreadIdx))
	stride := b.Op(ir.OpMul, wide(ir.OpGridDim), blockDim)
	before, header, done := b.Block, b.Func.NewBlock(), b.Func.NewBlock()
	b.If(b.Op(ir.OpLtU, first, count), header, done)

	// Most threads go round once, unless they gather a result.
	header.Rolled = len(callee.Results) == 0 || callee.Indices > 1
	header.Parallel = len(callee.Results) == 0 && callee.Indices == 1
	b.Block = header
	index := b.Phi(ir.I64)
	index.AddIncoming(before, first)
	args[axis] = index
	carried := args[callee.Indices:][:len(callee.Results)]
	initial := slices.Clone(carried)
	for i, x := range initial {
		carried[i] = b.Phi(x.Type)
		carried[i].AddIncoming(before, x)
	}
	results := loopAlong(b, v, axis-1, slices.Clone(args))
	next, latch := b.Op(ir.OpAdd, index, stride), b.Block
	index.AddIncoming(latch, next)
	b.If(b.Op(ir.OpLtU, next, count), header, done)
	if len(results) == 0 {
		latch.Terminator().Aux = nextTurn
	}

	b.Block = done
	for i, x := range results {
		carried[i].AddIncoming(latch, x)
		results[i] = b.Phi(x.Type)
		results[i].AddIncoming(before, initial[i])
		results[i].AddIncoming(latch, x)
	}
	return results
}
