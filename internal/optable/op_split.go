package optable

import (
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// Split is [ops.Split].
var Split = registerLimbs(Operation{
	Op: "split", Name: "Split", Func: ops.Split[uint32, uint64],
	Call:   func(s *driver.Stream, a *Args) error { return ops.Split(s, a.Dst.Matrix, a.Src.Matrix) },
	shapes: func(c *Case) (dst, src Shape) { return c.limbColumns(), c.matrix(c.Rows, c.Cols) },
	loop: func(c *Case, dst, src HostData) {
		c.eachLimb(src, func(i, j, k int, limb []byte) { copy(dst.at(i, j*c.A+k), limb) })
	},
	Examples: []Case{{Elem: 8, Rows: 16, Cols: 16, A: 2, Dst: Placement{Gap: 16}}},

	plan: func(p *planner) {
		n := p.A
		p.axes = []verify.Axis{
			{Len: p.Rows, Dst: 1, Src: n}, {Len: n, Dst: p.dst.Stride, Src: 1}, {Len: p.Cols, Dst: n * p.dst.Stride, Src: n * p.src.Stride},
		}
	},
	sweep: sweepLimbs,
})

// Join is [ops.Join].
var Join = registerLimbs(Operation{
	Op: "join", Name: "Join", Func: ops.Join[uint64, uint32],
	Call:   func(s *driver.Stream, a *Args) error { return ops.Join(s, a.Dst.Matrix, a.Src.Matrix) },
	shapes: func(c *Case) (dst, src Shape) { return c.matrix(c.Rows, c.Cols), c.limbColumns() },
	loop: func(c *Case, dst, src HostData) {
		c.eachLimb(dst, func(i, j, k int, limb []byte) { copy(limb, src.at(i, j*c.A+k)) })
	},
	Examples: []Case{{Elem: 8, Rows: 16, Cols: 16, A: 2, Src: Placement{Gap: 16}}},

	plan: func(p *planner) {
		n := p.A
		p.axes = []verify.Axis{
			{Len: n, Dst: 1, Src: p.src.Stride}, {Len: p.Rows, Dst: n, Src: 1}, {Len: p.Cols, Dst: n * p.dst.Stride, Src: n * p.src.Stride},
		}
	},
	sweep: sweepLimbs,
})

// SplitPlanar is [ops.SplitPlanar].
var SplitPlanar = registerLimbs(Operation{
	Op: "splitplanar", Name: "SplitPlanar", Func: ops.SplitPlanar[uint32, uint64],
	Call:   func(s *driver.Stream, a *Args) error { return ops.SplitPlanar(s, a.Dst.Planar, a.Src.Matrix) },
	Dst:    Planar,
	shapes: func(c *Case) (dst, src Shape) { return c.limbPlanes(), c.matrix(c.Rows, c.Cols) },
	loop: func(c *Case, dst, src HostData) {
		c.eachLimb(src, func(i, j, k int, limb []byte) { copy(dst.at(i, j, k), limb) })
	},
	Examples: []Case{{Elem: 8, Rows: 16, Cols: 32, A: 2}},
})

// JoinPlanar is [ops.JoinPlanar].
var JoinPlanar = registerLimbs(Operation{
	Op: "joinplanar", Name: "JoinPlanar", Func: ops.JoinPlanar[uint64, uint32],
	Call:   func(s *driver.Stream, a *Args) error { return ops.JoinPlanar(s, a.Dst.Matrix, a.Src.Planar) },
	Src:    Planar,
	shapes: func(c *Case) (dst, src Shape) { return c.matrix(c.Rows, c.Cols), c.limbPlanes() },
	loop: func(c *Case, dst, src HostData) {
		c.eachLimb(dst, func(i, j, k int, limb []byte) { copy(limb, src.at(i, j, k)) })
	},
	Examples: []Case{{Elem: 8, Rows: 16, Cols: 32, A: 2}},
})

// registerLimbs adds what all four share.
func registerLimbs(op Operation) Op {
	op.A = required("the limbs in an element")
	op.randomize = func(r Rand, c *Case) {
		for c.A = 1 + r.IntN(c.Elem); c.Elem%c.A != 0; {
			c.A++
		}
	}

	op.Note = "`rows`, `cols` and `elem` are those of the whole elements"
	op.check = func(c *Case) error {
		if c.Elem%c.A != 0 {
			return fmt.Errorf("%d limbs (a) do not divide an element of %d bytes", c.A, c.Elem)
		}
		return nil
	}
	return register(op)
}

func (c *Case) limbColumns() Shape { return Shape{c.Elem / c.A, []int{c.Rows, c.Cols * c.A}} }
func (c *Case) limbPlanes() Shape  { return Shape{c.Elem / c.A, []int{c.Rows, c.Cols, c.A}} }

// eachLimb visits limb k of whole[i,j], for all three.
func (c *Case) eachLimb(whole HostData, visit func(i, j, k int, limb []byte)) {
	size := c.Elem / c.A
	for j := range c.Cols {
		for i := range c.Rows {
			for k := range c.A {
				visit(i, j, k, whole.at(i, j)[k*size:][:size])
			}
		}
	}
}

func sweepLimbs(r Rand, c *Case) {
	for c.A = 1; c.Elem > 1 && (c.A == 1 || c.Elem%c.A != 0); {
		c.A = r.between(2, c.Elem)
	}
}
