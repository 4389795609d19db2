package frontend

import (
	"go/ast"
	"go/constant"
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
	size    int // instructions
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
	f := &flow{succs: map[*ssa.BasicBlock][]*ssa.BasicBlock{}, rounded: map[ssa.Value]bool{}}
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
		f.size += len(f.instrs[b])
		for _, instr := range b.Instrs {
			if ref, ok := instr.(*ssa.DebugRef); ok {
				f.noteRounding(ref)
			}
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

func (f *flow) noteRounding(ref *ssa.DebugRef) {
	if call, ok := ref.Expr.(*ast.CallExpr); ok && !ref.IsAddr && is(ref.X.Type(), types.IsFloat|types.IsComplex) {
		// A call's value is its own instruction. Any other value under a call's syntax has been converted.
		if v, isCall := ref.X.(*ssa.Call); !isCall || v.Pos() != call.Lparen {
			f.rounded[ref.X] = true
		}
	}
}
