package frontend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A flow is the control flow of a function, without the branches that constant conditions rule out.
// Go code keeps what a target cannot run behind such conditions, so those branches must not be refused.
type flow struct {
	blocks []*ssa.BasicBlock // the reachable ones, in reverse postorder
	succs  map[*ssa.BasicBlock][]*ssa.BasicBlock
	instrs map[*ssa.BasicBlock][]ssa.Instruction // in the order in which they run, without those for debuggers
	loops  []loop
	// rounded has the floats that the source converts explicitly, which forbids fusing them into a later operation.
	rounded map[ssa.Value]bool
	// sameVariable maps the copies that a for statement makes of its variable for each iteration, and their phi, to the first.
	sameVariable map[ssa.Value]*ssa.Alloc
	size         int // instructions
}

// A loop is the blocks of a cycle through header. Every cycle lies within a loop whose header is on it, even one that a goto enters.
type loop struct {
	header *ssa.BasicBlock
	blocks map[*ssa.BasicBlock]bool
}

func (p *Program) flowOf(fn *ssa.Function) *flow {
	if f := p.flows[fn]; f != nil {
		return f
	}
	f := &flow{succs: map[*ssa.BasicBlock][]*ssa.BasicBlock{}, rounded: map[ssa.Value]bool{}, sameVariable: map[ssa.Value]*ssa.Alloc{}}
	p.flows[fn] = f
	var backEdges [][2]*ssa.BasicBlock
	open, finished := map[*ssa.BasicBlock]bool{}, map[*ssa.BasicBlock]int{}
	firstBelow := map[*ssa.BasicBlock]int{} // the blocks below b in the search finish from then on, and before b
	var visit func(b *ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		open[b], f.succs[b], firstBelow[b] = true, p.liveSuccs(b), len(f.blocks)
		for _, next := range slices.Backward(f.succs[b]) {
			if _, seen := f.succs[next]; !seen {
				visit(next)
			} else if open[next] {
				backEdges = append(backEdges, [2]*ssa.BasicBlock{b, next})
			}
		}
		open[b], finished[b] = false, len(f.blocks)
		f.blocks = append(f.blocks, b)
	}
	visit(fn.Blocks[0])
	slices.Reverse(f.blocks)
	for _, edge := range backEdges {
		header := edge[1]
		f.addLoop(edge[0], header, func(b *ssa.BasicBlock) bool {
			return firstBelow[header] <= finished[b] && finished[b] < finished[header]
		})
	}
	f.instrs = map[*ssa.BasicBlock][]ssa.Instruction{}
	bounds := statementBounds(fn)
	for _, b := range f.blocks {
		f.instrs[b] = inGoOrder(b, bounds)
		for _, instr := range b.Instrs {
			p.note(f, instr)
		}
	}
	return f
}

func (p *Program) liveSuccs(b *ssa.BasicBlock) []*ssa.BasicBlock {
	if branch, ok := b.Instrs[len(b.Instrs)-1].(*ssa.If); ok {
		if c := p.constantOf(branch.Cond, 0); c != nil && constant.BoolVal(c) {
			return b.Succs[:1]
		} else if c != nil {
			return b.Succs[1:]
		}
	}
	return b.Succs
}

func (f *flow) hasEdge(from, to *ssa.BasicBlock) bool { return slices.Contains(f.succs[from], to) }

func (f *flow) addLoop(latch, header *ssa.BasicBlock, belowHeader func(*ssa.BasicBlock) bool) {
	i := slices.IndexFunc(f.loops, func(l loop) bool { return l.header == header })
	if i < 0 {
		i, f.loops = len(f.loops), append(f.loops, loop{header: header, blocks: map[*ssa.BasicBlock]bool{header: true}})
	}
	l := &f.loops[i]
	for work := []*ssa.BasicBlock{latch}; len(work) > 0; work = work[1:] {
		if b := work[0]; !l.blocks[b] {
			l.blocks[b] = true
			for _, pred := range b.Preds {
				if f.hasEdge(pred, b) && belowHeader(pred) {
					work = append(work, pred)
				}
			}
		}
	}
}

func (p *Program) note(f *flow, instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.DebugRef:
		if call, ok := instr.Expr.(*ast.CallExpr); ok && !instr.IsAddr && is(instr.X.Type(), types.IsFloat|types.IsComplex) {
			// A call's value is its own instruction. Any other value under a call's syntax has been converted.
			if v, isCall := instr.X.(*ssa.Call); !isCall || v.Pos() != call.Lparen {
				f.rounded[instr.X] = true
			}
		}
		return
	case *ssa.Phi:
		f.noteLoopVariable(instr)
	}
	f.size++
}

// noteLoopVariable recognises phi(first, next, ...), where the loop's post block has tmp = *phi; next = new(T); *next = tmp.
// One variable can stand for all of them, as long as no pointer to an old copy is kept, which checkEscapes sees to.
func (f *flow) noteLoopVariable(phi *ssa.Phi) {
	if phi.Block().Comment != "for.loop" && phi.Block().Comment != "for.body" || len(phi.Edges) != 2 {
		return
	}
	first, ok := phi.Edges[0].(*ssa.Alloc)
	next, ok2 := phi.Edges[1].(*ssa.Alloc)
	if ok && ok2 && first != next && phi.Pos().IsValid() && first.Pos() == phi.Pos() && next.Pos() == phi.Pos() {
		f.sameVariable[phi], f.sameVariable[next] = first, first
	}
}

const maxConstantDepth = 16

// constantOf returns the value of a bool or an integer that type arguments and constants decide, or nil.
// The type checker has folded what is constant in Go; this adds what becomes so in an instance of a generic function.
func (p *Program) constantOf(v ssa.Value, depth int) constant.Value {
	if depth++; depth > maxConstantDepth || !is(v.Type(), types.IsBoolean|types.IsInteger) {
		return nil
	}
	switch v := v.(type) {
	case *ssa.Const:
		if is(v.Type(), types.IsInteger) {
			return constant.ToInt(v.Value)
		}
		return v.Value
	case *ssa.ChangeType:
		return p.constantOf(v.X, depth)
	case *ssa.Convert:
		return ifFits(p.constantOf(v.X, depth), v.Type())
	case *ssa.UnOp:
		if v.Op == token.NOT {
			if x := p.constantOf(v.X, depth); x != nil {
				return constant.UnaryOp(token.NOT, x, 0)
			}
		}
	case *ssa.BinOp:
		return foldBinary(v, p.constantOf(v.X, depth), func() constant.Value { return p.constantOf(v.Y, depth) })
	case *ssa.Extract:
		if assert, ok := v.Tuple.(*ssa.TypeAssert); ok && v.Index == 1 {
			if boxed, ok := assert.X.(*ssa.MakeInterface); ok {
				return constant.MakeBool(satisfies(boxed.X.Type(), assert.AssertedType))
			}
		}
	case *ssa.Call:
		return p.constantCall(v.Common(), depth)
	}
	return nil
}

func (p *Program) constantCall(call *ssa.CallCommon, depth int) constant.Value {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		switch builtin.Name() {
		case "Sizeof":
			return constant.MakeInt64(sizeOf(call.Args[0].Type()))
		case "Alignof":
			return constant.MakeInt64(alignOf(call.Args[0].Type()))
		}
	}
	fn := call.StaticCallee()
	if fn == nil {
		return nil
	}
	if qualifiedName(fn) == intrinsicPath+".OnDevice" {
		return constant.MakeBool(true)
	}
	if len(call.Args) == 0 && p.hasBody(fn) && len(fn.Blocks) == 1 {
		if ret, ok := fn.Blocks[0].Instrs[len(fn.Blocks[0].Instrs)-1].(*ssa.Return); ok && len(ret.Results) == 1 {
			return p.constantOf(ret.Results[0], depth+maxConstantDepth/4)
		}
	}
	return nil
}

func foldBinary(op *ssa.BinOp, x constant.Value, second func() constant.Value) constant.Value {
	if x == nil {
		return nil
	}
	y := second()
	if y == nil {
		return nil
	}
	switch op.Op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return constant.MakeBool(constant.Compare(x, op.Op, y))
	case token.ADD, token.SUB, token.MUL, token.AND, token.OR:
		return ifFits(constant.BinaryOp(x, op.Op, y), op.Type())
	case token.QUO, token.REM:
		if constant.Sign(y) == 0 {
			return nil
		} else if op.Op == token.REM {
			return constant.BinaryOp(x, token.REM, y)
		}
		return ifFits(constant.BinaryOp(x, token.QUO_ASSIGN, y), op.Type()) // the division of integers
	}
	return nil
}

// ifFits returns c if the integer type t holds it without wrapping, and otherwise nil.
func ifFits(c constant.Value, t types.Type) constant.Value {
	bits := int(8 * sizeOf(t))
	if isSigned(t) {
		bits--
	}
	if c == nil || constant.BitLen(c) > bits || constant.Sign(c) < 0 && !isSigned(t) {
		return nil
	}
	return c
}
