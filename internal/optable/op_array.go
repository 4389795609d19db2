package optable

import (
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// CopyArray is [ops.CopyArray].
var CopyArray = registerArray(Operation{
	Op: "copyarray", Name: "CopyArray", Func: ops.CopyArray[uint32],
	Call:   func(s *driver.Stream, a *Args) error { return ops.CopyArray(s, a.Dst.Array, a.Src.Array) },
	Src:    Array,
	shapes: func(c *Case) (dst, src Shape) { return Shape{c.Elem, c.Dims}, Shape{c.Elem, c.Dims} },
	loop: func(_ *Case, dst, src HostData) {
		dst.each(func(index []int) { copy(dst.at(index...), src.at(index...)) })
	},
	plan: func(p *planner) { p.mapArray(p.src.arrayStrides(p.Dims)) },
})

// FillArray is [ops.FillArray]. The value counts as a 1x1 src.
var FillArray = registerArray(Operation{
	Op: "fillarray", Name: "FillArray", Func: ops.FillArray[uint32],
	Call:   func(s *driver.Stream, a *Args) error { return ops.FillArray(s, a.Dst.Array, a.Value) },
	Src:    None,
	shapes: func(c *Case) (dst, src Shape) { return Shape{c.Elem, c.Dims}, c.matrix(1, 1) },
	loop: func(_ *Case, dst, src HostData) {
		dst.each(func(index []int) { copy(dst.at(index...), src.at(0, 0)) })
	},
	plan: func(p *planner) { p.mapArray(make([]int, len(p.Dims))) },
})

// registerArray adds what both share.
func registerArray(op Operation) Op {
	op.Dst = Array
	op.randomize = func(r Rand, c *Case) { c.Rows, c.Cols, c.Dims = 0, 0, r.Factors(r.UpTo(core.MaxRank), c.Elem) }
	op.Examples = []Case{{Dims: []int{32, 16}, Dst: Placement{Gap: 16}}, {Dims: []int{3, 4, 5}, Dst: Placement{Gap: 1}}}
	op.EdgeCases = func(rows, _ int) []Case { return []Case{{Dims: []int{rows, 2, 3}}} }

	op.Note = "`dims` is the row-major shape"
	op.check = func(c *Case) error {
		if len(c.Axes) > 0 {
			return fmt.Errorf("%s takes no axes", c.Op)
		}
		return c.checkDims()
	}
	return register(op)
}

// mapArray says that the result has the source's indices, where those have these strides.
func (p *planner) mapArray(src []int) {
	dst := p.dst.arrayStrides(p.Dims)
	for k, dim := range slices.Backward(p.Dims) {
		p.axes = append(p.axes, verify.Axis{Len: dim, Dst: dst[k], Src: src[k]})
	}
}
