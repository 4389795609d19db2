package opt

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A cloner copies instructions into a function, and remembers what became of each.
type cloner struct {
	f      *ir.Func
	values map[*ir.Value]*ir.Value
	blocks map[*ir.Block]*ir.Block
}

func newCloner(f *ir.Func) *cloner {
	return &cloner{f, map[*ir.Value]*ir.Value{}, map[*ir.Block]*ir.Block{}}
}

// value returns the copy of v, or v if it has none.
func (c *cloner) value(v *ir.Value) *ir.Value {
	switch v = v.Resolve(); {
	case c.values[v] != nil:
		return c.values[v]
	case v.Op == ir.OpConst:
		return c.f.Const(v.Type, v.Aux)
	case v.Op == ir.OpGlobal:
		return c.f.GlobalAddr(v.Global)
	}
	return v
}

// block returns the copy of b, or b if it has none.
func (c *cloner) block(b *ir.Block) *ir.Block {
	if to := c.blocks[b]; to != nil {
		return to
	}
	return b
}

// duplicate returns a copy of v that is in no block and has v's own operands.
func (c *cloner) duplicate(v *ir.Value) *ir.Value {
	w := c.f.NewValue(v.Op, v.Type)
	id := w.ID
	*w = *v
	w.ID, w.Args, w.Blocks = id, slices.Clone(v.Args), slices.Clone(v.Blocks)
	c.values[v] = w
	return w
}

func (c *cloner) remap(w *ir.Value) {
	for i, a := range w.Args {
		w.Args[i] = c.value(a)
	}
	for i, b := range w.Blocks {
		w.Blocks[i] = c.block(b)
	}
}

// instruction appends a copy of v, whose operands are copied already if they will be.
func (c *cloner) instruction(b *ir.Builder, v *ir.Value) *ir.Value {
	w := c.duplicate(v)
	c.remap(w)
	return b.Append(w)
}

// region copies blocks, less the instructions that already have a stand-in in c.values.
func (c *cloner) region(blocks []*ir.Block) {
	for _, b := range blocks {
		if c.blocks[b] == nil {
			c.blocks[b] = c.f.NewBlock()
		}
		to := c.blocks[b]
		to.Cold, to.Rolled, to.Unrolled, to.Parallel = b.Cold, b.Rolled, b.Unrolled, b.Parallel
		for _, v := range b.Values {
			if c.values[v] == nil {
				w := c.duplicate(v)
				w.Block, to.Values = to, append(to.Values, w)
			}
		}
	}
	for _, b := range blocks {
		for _, w := range c.blocks[b].Values {
			c.remap(w)
		}
	}
}

// copyProgram copies a kernel and all that it calls.
func copyProgram(kernel *ir.Func) *ir.Func {
	copies := map[*ir.Func]*ir.Func{}
	for _, f := range kernel.Reachable() {
		g := ir.NewFunc(f.Name, nil, f.Results)
		g.Params, g.Pos = slices.Clone(f.Params), f.Pos
		g.Kernel, g.Inline, g.Indices = f.Kernel, f.Inline, f.Indices
		g.BlockDim, g.MaxBlock, g.MinBlocks = f.BlockDim, f.MaxBlock, f.MinBlocks
		c := newCloner(g)
		c.blocks[f.Entry()] = g.Entry()
		c.region(f.Blocks)
		for v := range g.Values() {
			v.Callee = copies[v.Callee]
		}
		copies[f] = g
	}
	return copies[kernel]
}
