package optable

import (
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Permute is [ops.Permute].
var Permute = register(Operation{
	Op: "permute", Name: "Permute", Func: ops.Permute[uint32],
	Call: func(s *driver.Stream, a *Args) error { return ops.Permute(s, a.Dst.Array, a.Src.Array, a.Axes...) },
	Dst:  Array, Src: Array,
	shapes: func(c *Case) (dst, src Shape) { return Shape{c.Elem, c.permutedDims()}, Shape{c.Elem, c.Dims} },
	loop: func(c *Case, dst, src HostData) {
		from := make([]int, len(c.Axes))
		dst.each(func(index []int) {
			for k, axis := range c.Axes {
				from[axis] = index[k]
			}
			copy(dst.at(index...), src.at(from...))
		})
	},
	randomize: func(r Rand, c *Case) {
		rank := r.UpTo(core.MaxRank)
		c.Rows, c.Cols, c.Dims, c.Axes = 0, 0, r.Factors(rank, c.Elem), r.Perm(rank)
	},
	Examples:  []Case{{Dims: []int{8, 4, 32}, Axes: []int{1, 2, 0}}, {Dims: []int{4, 4, 4}, Axes: []int{1, 0, 2}}, {Dims: []int{48, 4, 48}, Axes: []int{2, 1, 0}}},
	EdgeCases: func(rows, _ int) []Case { return []Case{{Dims: []int{rows, 2, 3}, Axes: []int{0, 2, 1}}} },

	Note: "`dims` is the row-major source's shape, and `axes` is as in NumPy",
	check: func(c *Case) error {
		if err := c.checkDims(); err != nil {
			return err
		}
		if rank := len(c.Dims); !slices.Equal(slices.Sorted(slices.Values(c.Axes)), identityAxes(rank)) {
			return fmt.Errorf("axes is %v, want each of 0 to %d once", c.Axes, rank-1)
		}
		return nil
	},
	plan: func(p *planner) {
		dims := p.permutedDims()
		src, dst := p.src.arrayStrides(p.Dims), p.dst.arrayStrides(dims)
		for k, axis := range slices.Backward(p.Axes) {
			p.axes = append(p.axes, verify.Axis{Len: dims[k], Dst: dst[k], Src: src[axis]})
		}
	},
	sweep: func(r Rand, c *Case) {
		c.Rows, c.Cols, c.Dims = 0, 0, append(r.twoAxes(c.Cols), r.twoAxes(c.Rows)...)
		for c.Axes = identityAxes(len(c.Dims)); slices.IsSorted(c.Axes); {
			c.Axes = r.Perm(len(c.Dims))
		}
	},
})

func (c *Case) checkDims() error {
	if rank := len(c.Dims); rank < 1 || rank > core.MaxRank || slices.Min(c.Dims) < 1 || slices.Max(c.Dims) > MaxBytes {
		return fmt.Errorf("dims is %v, want 1 to %d sizes such as 64x3x224x224", c.Dims, core.MaxRank)
	}
	return nil
}

func (c *Case) permutedDims() []int {
	dims := make([]int, len(c.Axes))
	for k, axis := range c.Axes {
		dims[k] = c.Dims[axis]
	}
	return dims
}

func identityAxes(rank int) []int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// twoAxes cuts a side into two axes, unless it is too short for that.
func (r Rand) twoAxes(n int) []int {
	if n < 4 {
		return []int{n}
	}
	first := r.between(2, n/2)
	return []int{first, r.side(intmath.CeilDiv(n, first))}
}
