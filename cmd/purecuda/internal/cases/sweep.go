package cases

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	sweepLeast  = 256 << 20 // bytes in a random case's larger matrix, and in its floor
	sweepMost   = 8 << 30   // bytes of memory that it takes in all
	sweepAspect = 1e8
)

// sweepOps leaves out TransposeInPlace, which takes several passes, and the transfers, which the bus bounds.
var sweepOps = []Op{
	BitReverse, BitReverseInPlace, Broadcast, Collapse, Copy, Fill, Gather, Join, Lift, Pad, Permute, RotatePad, Select, Split, Transpose,
}

// Sweep returns n random cases. Each depends only on the seed and its number.
func Sweep(n int, seed uint64) []Case {
	all := make([]Case, n)
	for i := range all {
		d := dice{rand.New(rand.NewPCG(seed, uint64(i)))}
		op := sweepOps[d.IntN(len(sweepOps))]
		c := d.draw(op)
		for !c.fitsSweep() {
			c = d.draw(op)
		}
		c.Name = fmt.Sprintf("sweep-%d-%s-%d", i+1, c.Op, c.Elem)
		all[i] = c
	}
	return all
}

func (c Case) fitsSweep() bool {
	if c.Op == Lift && c.A == c.B || c.Op == BitReverseInPlace && c.Rows <= 2 {
		return false // nothing would move
	}
	p, err := c.Plan()
	size := func(l Layout) int { return l.Elem * l.Rows * l.Cols }
	return err == nil && min(p.Floor, max(size(p.Src), size(p.Dst))) >= sweepLeast && p.Src.Block()+p.Dst.Block() <= sweepMost
}

type dice struct{ *rand.Rand }

func (d dice) coin() bool { return d.IntN(2) == 0 }

// between returns a number from lo to hi whose logarithm is uniform.
func (d dice) between(lo, hi int) int {
	return min(hi, int(float64(lo)*math.Pow(float64(hi+1)/float64(lo), d.Float64())))
}

func (d dice) draw(op Op) Case {
	c := Case{Op: op, Elem: 1 + d.IntN(MaxElem)}
	if d.coin() {
		c.Elem = 1 << d.IntN(7)
	}
	c.Rows, c.Cols = d.shape(d.between(sweepLeast, 2*sweepLeast)/c.Elem + 1)
	d.parameters(&c)
	if p, err := c.Plan(); err == nil {
		c.Dst = d.placement(p.Dst.Rows)
		if operations[op].src != absent {
			c.Src = d.placement(p.Src.Rows)
		}
	}
	return c
}

// shape returns a matrix of at least n elements.
func (d dice) shape(n int) (rows, cols int) {
	aspect := math.Pow(sweepAspect, d.Float64())
	narrow := d.side(int(math.Round(math.Sqrt(float64(n) / aspect))))
	if narrow == 1 {
		narrow += d.IntN(3) // or every extreme aspect would be a mere vector
	}
	long := d.side(max(ceilDiv(n, narrow), narrow*int(aspect)))
	if d.coin() {
		return narrow, long
	}
	return long, narrow
}

// side returns n or a little more: half of the time, an aligned size.
func (d dice) side(n int) int {
	if n < burst || d.coin() {
		return max(n, 1)
	}
	return ceilDiv(n, burst) * burst
}

// placement is dense and aligned half of the time.
func (d dice) placement(rows int) Placement {
	switch d.IntN(6) {
	case 0:
		return Placement{Offset: d.between(1, burst)}
	case 1:
		return Placement{Gap: d.between(1, rows)}
	case 2:
		return Placement{Offset: d.between(1, burst), Gap: d.between(1, rows)}
	}
	return Placement{}
}

// parameters draws A and B, or Dims and Axes. The case's shape becomes that of the operation's larger matrix.
func (d dice) parameters(c *Case) {
	rows, cols := c.Rows, c.Cols
	switch c.Op {
	case BitReverse, BitReverseInPlace:
		c.Rows = floorPowerOfTwo(2*rows - 1)
		c.Cols = ceilDiv(rows*cols, c.Rows)
	case Broadcast:
		c.Rows, c.Cols, c.A, c.B = d.between(1, rows), d.between(1, cols), rows, cols
	case Collapse:
		c.A = d.between(2, 32)
	case Gather, Select:
		most := max(1, rows*c.Elem/burst) // with more, indices would share bursts
		c.A = d.between(ceilDiv(most, 2), most)
	case Join, Split:
		for c.A = 1; c.Elem > 1 && (c.A == 1 || c.Elem%c.A != 0); {
			c.A = d.between(2, c.Elem)
		}
	case Lift:
		if c.A, c.B = d.between(1, ceilDiv(rows, 2)), rows; d.coin() {
			c.A = floorPowerOfTwo(c.A)
		}
	case Pad:
		c.Rows, c.A, c.B = d.between(ceilDiv(rows, 8), rows), rows, cols
		if d.IntN(4) == 0 {
			c.Cols = d.between(ceilDiv(cols, 2), cols)
		}
	case Permute:
		c.Rows, c.Cols, c.Dims = 0, 0, append(d.factors(cols), d.factors(rows)...)
		for c.Axes = upTo(len(c.Dims)); slices.IsSorted(c.Axes); {
			c.Axes = d.Perm(len(c.Dims))
		}
	case RotatePad:
		c.B = d.side(d.between(1, rows))
		c.A = d.between(ceilDiv(c.B, 4), c.B)
		c.Rows = ceilDiv(rows, c.B) * c.A
	}
}

// factors cuts a side into two axes, unless it is too short for that.
func (d dice) factors(n int) []int {
	if n < 4 {
		return []int{n}
	}
	first := d.between(2, n/2)
	return []int{first, d.side(ceilDiv(n, first))}
}
