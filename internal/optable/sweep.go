package optable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

const (
	sweepMaxBytes = 8 << 30 // bytes of memory that a random case takes in all
	sweepAspect   = 1e8
)

// Sizes is the range from which a sweep draws the bytes in a case's larger matrix. The floor has at least Min too.
type Sizes struct{ Min, Max int }

// The two sweeps. Large cases fit no cache; small ones show what a launch and a part-filled GPU cost.
var (
	Large = Sizes{256 << 20, 512 << 20}
	Small = Sizes{1 << 20, 256 << 20}
)

// Sweep returns n random cases. Each depends only on the sizes, the seed and its number.
func (z Sizes) Sweep(n int, seed uint64) []Case {
	swept := slices.DeleteFunc(All(), func(op *Operation) bool { return op.sweep == nil })
	all := make([]Case, n)
	for i := range all {
		r := Rand{Rand: rand.New(rand.NewPCG(seed, uint64(i)))}
		op := swept[r.IntN(len(swept))]
		c := r.sweepCase(op, z)
		for !c.fitsSweep(z) {
			c = r.sweepCase(op, z)
		}
		c.Name = fmt.Sprintf("sweep-%d-%s-%d", i+1, c.Op, c.Elem)
		all[i] = c
	}
	return all
}

// sweepAnyShape is the sweep function of an operation that takes any shape, and nothing else.
func sweepAnyShape(Rand, *Case) {}

func (c Case) fitsSweep(z Sizes) bool {
	if movesNothing := c.Op.Operation().movesNothing; movesNothing != nil && movesNothing(&c) {
		return false
	}
	p, err := c.Plan()
	size := func(l Layout) int { return l.Elem * l.Rows * l.Cols }
	return err == nil && min(p.Floor, max(size(p.Src), size(p.Dst))) >= z.Min && p.Src.BufferSize()+p.Dst.BufferSize() <= sweepMaxBytes
}

func (r Rand) sweepCase(op *Operation, z Sizes) Case {
	c := Case{Op: op.Op, Elem: 1 + r.IntN(MaxElem)}
	if r.Bool() {
		c.Elem = 1 << r.IntN(7)
	}
	elements, maxAspect := r.between(z.Min, z.Max)/c.Elem+1, sweepAspect
	if z.Max <= Large.Min {
		maxAspect = min(maxAspect, float64(elements)) // a greater one would make the case large
	}
	c.Rows, c.Cols = r.shape(elements, maxAspect)
	op.sweep(r, &c)
	if p, err := c.Plan(); err == nil {
		c.Dst = r.placement(p.Dst.Rows)
		if op.Src.HasMemory() {
			c.Src = r.placement(p.Src.Rows)
		}
	}
	return c
}

// shape returns a matrix of at least n elements.
func (r Rand) shape(n int, maxAspect float64) (rows, cols int) {
	aspect := math.Pow(maxAspect, r.Float64())
	narrow := r.side(int(math.Round(math.Sqrt(float64(n) / aspect))))
	if narrow == 1 {
		narrow += r.IntN(3) // or every extreme aspect would be a mere vector
	}
	long := r.side(max(intmath.CeilDiv(n, narrow), narrow*int(aspect)))
	if r.Bool() {
		return narrow, long
	}
	return long, narrow
}

// side returns n or a little more: half of the time, an aligned size.
func (r Rand) side(n int) int {
	if n < burst || r.Bool() {
		return max(n, 1)
	}
	return intmath.RoundUp(n, burst)
}

// placement is dense and aligned half of the time.
func (r Rand) placement(rows int) Placement {
	switch r.IntN(6) {
	case 0:
		return Placement{Offset: r.between(1, burst)}
	case 1:
		return Placement{Gap: r.between(1, rows)}
	case 2:
		return Placement{Offset: r.between(1, burst), Gap: r.between(1, rows)}
	}
	return Placement{}
}
