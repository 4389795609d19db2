package frontend

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func (l *lowering) branch(instr ssa.Instruction) {
	b := instr.Block()
	succs := l.flow.succs[b]
	for _, next := range succs {
		for _, phi := range phisOf(next) {
			operand := phi.Edges[slices.Index(next.Preds, b)]
			if first, next := loopVariable(phi); first != nil && operand == ssa.Value(next) {
				t := elemOf(phi.Type())
				l.write(l.scalar(first), t, l.readFixed(l.scalar(next), t))
			} else if inMemory(phi.Type()) {
				l.write(l.inbox(phi), phi.Type(), l.get(operand))
			} else if _, isGlobal := operand.(*ssa.Global); isGlobal {
				l.lowered[operand] = l.get(operand) // which may be refused, and so is no job for completePhis
			}
		}
	}
	l.ends[b] = l.b.Block
	if len(succs) == 1 {
		l.b.Jump(l.starts[succs[0]])
	} else {
		l.b.If(l.scalar(instr.(*ssa.If).Cond), l.starts[succs[0]], l.starts[succs[1]])
	}
}

// loopVariable recognises the address of a for statement's variable, of which each iteration has a copy. The first copy is made
// before the loop, and the next by its post statement. Moving the next into the first at the jump back leaves no phi of
// addresses, which would keep both in memory. checkEscapes sees to it that no pointer to either is kept past that jump.
func loopVariable(phi *ssa.Phi) (first, next *ssa.Alloc) {
	if len(phi.Edges) == 2 && phi.Block().Comment == "for.loop" {
		first, _ = phi.Edges[0].(*ssa.Alloc)
		next, _ = phi.Edges[1].(*ssa.Alloc)
	}
	if first == nil || next == nil || first == next || first.Pos() != phi.Pos() || next.Pos() != phi.Pos() {
		return nil, nil
	}
	return first, next
}

func phisOf(b *ssa.BasicBlock) (phis []*ssa.Phi) {
	for _, instr := range b.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		phis = append(phis, phi)
	}
	return phis
}

func (l *lowering) inbox(phi *ssa.Phi) *ir.Value {
	if l.inboxes[phi] == nil {
		l.inboxes[phi] = l.slot(phi.Type())
	}
	return l.inboxes[phi]
}

func (l *lowering) phi(v *ssa.Phi) value {
	if first, _ := loopVariable(v); first != nil {
		return l.get(first)
	}
	if inMemory(v.Type()) {
		return l.read(l.inbox(v), v.Type())
	}
	return l.phis(l.shapeOf(v.Type()))
}

func (l *lowering) completePhis(b *ssa.BasicBlock) {
	for _, phi := range phisOf(b) {
		if first, _ := loopVariable(phi); first != nil || inMemory(phi.Type()) {
			continue
		}
		phis := slices.Clone(l.lowered[phi])
		for i, part := range phis {
			if part.Op == ir.OpNoFuse {
				phis[i] = part.Args[0]
			}
		}
		for i, pred := range b.Preds {
			if l.flow.hasEdge(pred, b) && slices.Index(b.Preds, pred) == i {
				x, known := l.lowered[phi.Edges[i]]
				if !known {
					x = l.get(phi.Edges[i])
				}
				addIncoming(phis, edge{l.ends[pred], x})
			}
		}
	}
}
