package ir

import (
	"iter"
	"slices"
)

// Tidy restores what edits leave undone. It drops unreachable blocks, removed
// and replaced values, and phi operands for edges that are gone. It puts the
// blocks in reverse postorder and sets their Preds.
func (f *Func) Tidy() {
	f.Blocks = reversePostorder(f)
	for _, b := range f.Blocks {
		b.Preds = nil
	}
	for _, b := range f.Blocks {
		for _, s := range b.Succs() {
			s.Preds = append(s.Preds, b)
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			return v.Op == OpAlias || v.Op == OpInvalid || v.Block != b
		})
		for _, v := range b.Values {
			if v.Op == OpPhi {
				n := 0
				for i, from := range v.Blocks {
					if slices.Contains(b.Preds, from) {
						v.Blocks[n], v.Args[n] = from, v.Args[i]
						n++
					}
				}
				v.Blocks, v.Args = v.Blocks[:n], v.Args[:n]
			}
			v.ResolveArgs()
		}
	}
}

// reversePostorder visits an If's second target first, so that its first target follows it.
func reversePostorder(f *Func) []*Block {
	type frame struct {
		block *Block
		left  int
	}
	seen := make([]bool, f.blocks)
	seen[f.Entry().ID] = true
	order := make([]*Block, 0, len(f.Blocks))
	stack := []frame{{f.Entry(), len(f.Entry().Succs())}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order = append(order, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if s := top.block.Succs()[top.left]; !seen[s.ID] {
			seen[s.ID] = true
			stack = append(stack, frame{s, len(s.Succs())})
		}
	}
	slices.Reverse(order)
	return order
}

// Values yields every instruction, block by block.
func (f *Func) Values() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Uses counts the uses of each value, by ID.
func (f *Func) Uses() []int {
	uses := make([]int, f.values)
	for v := range f.Values() {
		for _, a := range v.Args {
			uses[a.ID]++
		}
	}
	return uses
}

// Reachable returns f and the functions that it calls, callees first.
func (f *Func) Reachable() []*Func {
	var order []*Func
	seen := map[*Func]bool{}
	var visit func(*Func)
	visit = func(g *Func) {
		if g == nil || seen[g] {
			return
		}
		seen[g] = true
		for v := range g.Values() {
			visit(v.Callee)
		}
		order = append(order, g)
	}
	visit(f)
	return order
}

// DomTree is the dominator tree of a tidy function.
type DomTree struct {
	parent      []*Block
	children    [][]*Block
	enter, exit []int
}

// Dominators returns f's dominator tree, by the iteration of Cooper, Harvey and Kennedy.
func (f *Func) Dominators() *DomTree {
	n := f.blocks
	t := &DomTree{make([]*Block, n), make([][]*Block, n), make([]int, n), make([]int, n)}
	order := make([]int, n)
	for i, b := range f.Blocks {
		order[b.ID] = i
	}
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var common *Block
			for _, p := range b.Preds {
				if p != f.Entry() && t.parent[p.ID] == nil {
					continue
				}
				if common == nil {
					common = p
				}
				for p != common {
					if order[p.ID] > order[common.ID] {
						p = t.parent[p.ID]
					} else {
						common = t.parent[common.ID]
					}
				}
			}
			changed = changed || t.parent[b.ID] != common
			t.parent[b.ID] = common
		}
	}
	for _, b := range f.Blocks[1:] {
		p := t.parent[b.ID].ID
		t.children[p] = append(t.children[p], b)
	}
	clock := 0
	var number func(*Block)
	number = func(b *Block) {
		clock++
		t.enter[b.ID] = clock
		for _, c := range t.children[b.ID] {
			number(c)
		}
		t.exit[b.ID] = clock
	}
	number(f.Entry())
	return t
}

// Parent returns b's immediate dominator, or nil for the entry.
func (t *DomTree) Parent(b *Block) *Block { return t.parent[b.ID] }

// Children returns the blocks that b immediately dominates, in reverse postorder.
func (t *DomTree) Children(b *Block) []*Block { return t.children[b.ID] }

// Dominates reports whether every path to b goes through a. A block dominates itself.
func (t *DomTree) Dominates(a, b *Block) bool {
	return t.enter[a.ID] <= t.enter[b.ID] && t.enter[b.ID] <= t.exit[a.ID]
}
