package frontend

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// The Go specification orders the calls of a statement, but not its reads of variables. go/ssa goes from left to right.
// Go's compiler makes the calls first, each after its own operands, and then does the rest. So in
//
//	stack[top] = pop() + pop()
//
// it reads top last. Programs come to rely on that, and the cpu device runs them with that compiler, so kernels follow it.

// inGoOrder returns a block's instructions, with each read moved past the calls of its statement that do not need it.
// bounds has the positions at which statements start and end.
func inGoOrder(b *ssa.BasicBlock, bounds []token.Pos) (ordered []ssa.Instruction) {
	var waiting []ssa.Instruction
	statement := -1 // that they belong to
	for _, instr := range b.Instrs {
		if isDebugRef(instr) {
			continue
		}
		reads, mayPass := classify(instr)
		now := statement
		if instr.Pos().IsValid() {
			now, _ = slices.BinarySearch(bounds, instr.Pos()+1)
		}
		if now != statement || bounds == nil || !reads && !mayPass {
			ordered, waiting, statement = append(ordered, waiting...), nil, now
		}
		// What the source leaves implicit has no position, and goes with its operands.
		if reads && (instr.Pos().IsValid() || len(neededBy(instr, waiting)) > 0) {
			waiting = append(waiting, instr)
			continue
		}
		needed := neededBy(instr, waiting)
		ordered = append(append(ordered, needed...), instr)
		waiting = slices.DeleteFunc(waiting, func(w ssa.Instruction) bool { return slices.Contains(needed, w) })
	}
	return ordered
}

// classify reports whether instr is left for the end of its statement, or else whether it may pass those that are.
func classify(instr ssa.Instruction) (reads, mayPass bool) {
	switch instr.(type) {
	case *ssa.UnOp, *ssa.BinOp, *ssa.Field, *ssa.FieldAddr, *ssa.Index, *ssa.IndexAddr, *ssa.Convert, *ssa.ChangeType, *ssa.MakeInterface, *ssa.ChangeInterface:
		return true, false
	case *ssa.Call:
		return false, instr.Pos().IsValid() // not that of an iterator
	case *ssa.Slice, *ssa.TypeAssert, *ssa.Extract, *ssa.Alloc, *ssa.MakeClosure:
		return false, true
	}
	return false, false
}

// neededBy returns the instructions among waiting that instr depends on, in their order.
func neededBy(instr ssa.Instruction, waiting []ssa.Instruction) (needed []ssa.Instruction) {
	if len(waiting) == 0 {
		return nil
	}
	used := map[ssa.Value]bool{}
	use := func(instr ssa.Instruction) {
		for _, operand := range instr.Operands(nil) {
			used[*operand] = true
		}
	}
	use(instr)
	for _, w := range slices.Backward(waiting) {
		if used[w.(ssa.Value)] {
			use(w)
			needed = append(needed, w)
		}
	}
	slices.Reverse(needed)
	return needed
}

// statementBounds returns, in order, where the statements of fn start and end.
func statementBounds(fn *ssa.Function) (bounds []token.Pos) {
	if fn.Syntax() == nil {
		return nil
	}
	ast.Inspect(fn.Syntax(), func(node ast.Node) bool {
		switch node.(type) {
		case ast.Stmt, *ast.ValueSpec:
			bounds = append(bounds, node.Pos(), node.End())
		case *ast.FuncLit:
			return node == fn.Syntax()
		}
		return true
	})
	slices.Sort(bounds)
	return bounds
}
