package opt

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A rule returns what v should become, built with b, or nil to keep v.
// For an instruction without a result, it returns dropped.
type rule func(b *ir.Builder, v *ir.Value) *ir.Value

// dropped tells rewrite to remove an instruction.
var dropped = new(ir.Value)

// rewrite applies r to each instruction of f, and again to those that r makes.
func rewrite(f *ir.Func, r rule) (changed bool) {
	b := &ir.Builder{Func: f}
	var visit func(v *ir.Value)
	visit = func(v *ir.Value) {
		v.ResolveArgs()
		block, n := b.Block, len(b.Block.Values)
		b.Pos = v.Pos
		x := r(b, v)
		made := slices.Clone(block.Values[n:])
		block.Values = block.Values[:n]
		if x == nil {
			block.Values = append(block.Values, v)
			return
		}
		changed = true
		for _, w := range made {
			visit(w)
		}
		if x == dropped {
			v.Remove()
		} else {
			v.ReplaceWith(x.Resolve())
		}
	}
	for _, block := range f.Blocks {
		values := block.Values
		b.Block, block.Values = block, make([]*ir.Value, 0, len(values))
		for _, v := range values {
			visit(v)
		}
	}
	return changed
}

// at returns a builder for the end of a block.
func at(block *ir.Block, pos *ir.Pos) *ir.Builder {
	return &ir.Builder{Func: block.Func, Block: block, Pos: pos}
}

// moveTo puts v at the end of another block. Tidy drops it from its old one.
func moveTo(block *ir.Block, v *ir.Value) { at(block, nil).Append(v) }

// body returns a block's instructions other than its phis and terminator.
func body(b *ir.Block) []*ir.Value { return b.Values[len(b.Phis()) : len(b.Values)-1] }

// retarget makes from's edge to old go to to. It leaves the phis alone.
func retarget(from, old, to *ir.Block) {
	targets := from.Succs()
	targets[slices.Index(targets, old)] = to
}

// renamePred tells b's phis that the edge from old now comes from to.
func renamePred(b, old, to *ir.Block) {
	for _, phi := range b.Phis() {
		phi.Blocks[slices.Index(phi.Blocks, old)] = to
	}
}

// setIncoming sets phi's value for the edge from a block, which it may have one for already.
func setIncoming(phi *ir.Value, from *ir.Block, x *ir.Value) {
	if i := slices.Index(phi.Blocks, from); i >= 0 {
		phi.Args[i] = x
	} else {
		phi.AddIncoming(from, x)
	}
}

// endWith removes b's terminator, and returns a builder for the new one.
func endWith(b *ir.Block) *ir.Builder {
	last := b.Terminator()
	b.Values = b.Values[:len(b.Values)-1]
	return at(b, last.Pos)
}

// splitEdge puts an empty block on an edge, and keeps Preds right.
func splitEdge(from, to *ir.Block) *ir.Block {
	mid := from.Func.NewBlock()
	at(mid, from.Terminator().Pos).Jump(to)
	retarget(from, to, mid)
	renamePred(to, from, mid)
	mid.Preds = []*ir.Block{from}
	to.Preds[slices.Index(to.Preds, from)] = mid
	return mid
}

// splitAt removes instruction i from b, and moves those after it to a new block. b is left without a terminator.
func splitAt(b *ir.Block, i int) *ir.Block {
	rest := b.Func.NewBlock()
	rest.Values, b.Values = slices.Clone(b.Values[i+1:]), b.Values[:i:i]
	for _, v := range rest.Values {
		v.Block = rest
	}
	for _, s := range rest.Succs() {
		renamePred(s, b, rest)
	}
	return rest
}

// replaceByBlocks calls expand for each instruction that match picks. expand
// continues from the builder's block, and leaves it at an open block, which then jumps to what followed.
func replaceByBlocks(f *ir.Func, match func(*ir.Value) bool, expand func(b *ir.Builder, v *ir.Value)) (changed bool) {
	for _, block := range f.Blocks {
		// From the end, so that each instruction changes its block only once.
		for i := len(block.Values) - 1; i >= 0; i-- {
			if v := block.Values[i]; match(v) {
				rest, b := splitAt(block, i), at(block, v.Pos)
				expand(b, v)
				b.Jump(rest)
				changed = true
			}
		}
	}
	return changed
}

// resultsOf lists the OpResults of each instruction that has some.
func resultsOf(f *ir.Func) map[*ir.Value][]*ir.Value {
	results := map[*ir.Value][]*ir.Value{}
	for v := range f.Values() {
		if v.Op == ir.OpResult {
			results[v.Args[0]] = append(results[v.Args[0]], v)
		}
	}
	return results
}

// size counts the instructions in blocks, leaving out those that usually cost nothing.
func size(blocks []*ir.Block) int {
	n := 0
	for _, b := range blocks {
		for _, v := range b.Values {
			switch v.Op {
			case ir.OpPhi, ir.OpParam, ir.OpResult, ir.OpJump, ir.OpTrunc, ir.OpBitcast, ir.OpAssume:
			case ir.OpAddPtr:
				if !v.Args[1].IsConst() {
					n++
				}
			default:
				n++
			}
		}
	}
	return n
}

// contains reports whether any instruction in blocks matches.
func contains(blocks []*ir.Block, match func(*ir.Value) bool) bool {
	return slices.ContainsFunc(blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, match) })
}

// isConvergent reports whether copying v could make threads wait at different
// copies. A call never is, since functions with such operations are inlined.
func isConvergent(v *ir.Value) bool { return v.Op.IsConvergent() }

// all returns the conjunction of conds.
func all(b *ir.Builder, conds ...*ir.Value) *ir.Value {
	if len(conds) == 0 {
		return b.Bool(true)
	}
	result := conds[0]
	for _, c := range conds[1:] {
		result = b.Op(ir.OpAnd, result, c)
	}
	return result
}

// withConst returns op of x and a constant of x's type.
func withConst(b *ir.Builder, op ir.Op, x *ir.Value, c int64) *ir.Value {
	if op == ir.OpShl || op == ir.OpShrS || op == ir.OpShrU {
		return b.Op(op, x, b.Const(ir.I32, c))
	}
	return b.Op(op, x, b.Const(x.Type, c))
}

// constOperand matches op of a value and a constant.
func constOperand(v *ir.Value, op ir.Op) (x *ir.Value, c int64, ok bool) {
	if v.Op == op && v.Args[1].IsConst() {
		return v.Args[0], v.Args[1].Aux, true
	}
	return v, 0, false
}
