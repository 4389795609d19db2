package opt

// The pass "cse" reuses a result that a dominating instruction already has. That
// is a pure instruction with the same operands, or a load or store of the same
// bytes with nothing on any path between that may change them. Other threads'
// writes count only at barriers, fences and atomics: without one they are a
// race. A check of a condition that an earlier check has passed is dropped.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// maxKnown bounds the memory contents that are remembered, and maxBetween the instructions searched for writes.
const (
	maxKnown   = 128
	maxBetween = 2000
)

type expression struct {
	op       ir.Op
	typ      ir.Type
	args     [3]*ir.Value
	aux, off int64
}

// content says that the bytes at a location hold a value.
type content struct {
	location
	value *ir.Value
}

type eliminator struct {
	dom     *ir.DomTree
	seen    map[expression]*ir.Value
	changed bool
}

func eliminateCommon(f *ir.Func) bool {
	e := &eliminator{dom: f.Dominators(), seen: map[expression]*ir.Value{}}
	e.block(f.Entry(), nil, nil)
	if e.changed {
		f.Tidy()
		gatherResults(f)
	}
	return e.changed
}

// block is given what memory is known to hold, and perhaps the ballot of the lanes that have not ended.
func (e *eliminator) block(b *ir.Block, known []content, running *ir.Value) {
	for i, v := range b.Values {
		v.ResolveArgs()
		switch {
		case v.Op == ir.OpPhi:
			e.phi(v, b.Values[:i])
		case v.Op.IsPure():
			e.expression(v)
		case v.Op == ir.OpLoad && len(v.Args) == 1:
			known = e.load(v, known)
		case v.Op == ir.OpBallot && v.Args[0].Is(1):
			// The lanes that met at the first cannot end before the second, with no check or call between.
			if running == nil {
				running = v
			} else {
				e.replace(v, running)
			}
		case v.Op == ir.OpCheck || v.Op == ir.OpCall || v.Op == ir.OpYield:
			running = nil
			if v.Op == ir.OpCheck && !v.Args[0].IsConst() {
				e.expression(v)
			}
		}
		if v.Op.Writes() {
			known = slices.DeleteFunc(known, func(c content) bool { return mayChange(v, c.location) })
		}
		if v.Op == ir.OpStore {
			known = remember(known, content{locationOf(v), v.Args[1]})
		}
	}
	// A branch on that ballot alone takes all its lanes one way.
	t := b.Terminator()
	together := t.Op == ir.OpIf && t.Args[0].Op.IsCompare() && t.Args[0].Args[0] == running && t.Args[0].Args[1].IsConst()
	for _, child := range e.dom.Children(b) {
		if together && len(child.Preds) == 1 {
			e.block(child, survivors(known, b, child), running)
		} else {
			e.block(child, survivors(known, b, child), nil)
		}
	}
}

func (e *eliminator) replace(v, x *ir.Value) {
	if e.changed = true; v.Op == ir.OpCheck {
		v.Remove()
	} else {
		v.ReplaceWith(x)
	}
}

func (e *eliminator) expression(v *ir.Value) {
	key := expression{op: v.Op, typ: v.Type, aux: v.Aux, off: v.Off}
	copy(key.args[:], v.Args)
	if v.Op == ir.OpCheck {
		key = expression{op: v.Op, args: [3]*ir.Value{v.Args[0]}}
	}
	if v.Op.IsCommutative() && key.args[0].ID > key.args[1].ID {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	// An entry that does not dominate v is from a finished part of the tree.
	if x := e.seen[key]; x != nil && e.dom.Dominates(x.Block, v.Block) {
		e.replace(v, x)
	} else {
		e.seen[key] = v
	}
}

func (e *eliminator) phi(v *ir.Value, earlier []*ir.Value) {
	for _, x := range earlier[max(len(earlier)-maxKnown, 0):] {
		if x.Op == ir.OpPhi && slices.Equal(x.Args, v.Args) && slices.Equal(x.Blocks, v.Blocks) {
			e.replace(v, x)
			return
		}
	}
}

func (e *eliminator) load(v *ir.Value, known []content) []content {
	l := locationOf(v)
	for _, c := range known {
		if c.base == l.base && c.offset == l.offset && c.value.Type == v.Type {
			e.replace(v, c.value)
			return known
		}
	}
	return remember(known, content{l, v})
}

func remember(known []content, c content) []content {
	if len(known) == maxKnown {
		known = known[1:]
	}
	return append(known, c)
}

// survivors returns what is known at the end of a block and still holds on entering child, which it dominates.
func survivors(known []content, parent, child *ir.Block) []content {
	known = slices.Clone(known)
	seen, budget := map[*ir.Block]bool{parent: true}, maxBetween
	for work := slices.Clone(child.Preds); len(work) > 0 && len(known) > 0; work = work[1:] {
		b := work[0]
		if seen[b] {
			continue
		}
		if budget -= len(b.Values); budget < 0 {
			return nil
		}
		seen[b], work = true, append(work, b.Preds...)
		for _, v := range b.Values {
			if v.Op.Writes() {
				known = slices.DeleteFunc(known, func(c content) bool { return mayChange(v, c.location) })
			}
		}
	}
	return known
}

// gatherResults puts each OpResult in the block of the instruction that it selects
// from. Passes that copy blocks rely on that, since no phi can carry several results.
func gatherResults(f *ir.Func) {
	var strays []*ir.Value
	for v := range f.Values() {
		if v.Op == ir.OpResult && v.Block != v.Args[0].Block {
			strays = append(strays, v)
		}
	}
	for _, v := range strays {
		v.Block = v.Args[0].Block
		v.Block.Values = slices.Insert(v.Block.Values, slices.Index(v.Block.Values, v.Args[0])+1, v)
	}
}
