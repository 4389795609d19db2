package optable

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/ops"
)

// BitReverse is [ops.BitReverse] from one matrix to another.
var BitReverse = registerBitReverse(Operation{Op: "bitreverse"})

// BitReverseInPlace is [ops.BitReverse] with dst as its own src.
var BitReverseInPlace = registerBitReverse(Operation{
	Op: "bitreverseinplace", Src: InPlace,
	movesNothing: func(c *Case) bool { return c.Rows <= 2 },
})

// registerBitReverse adds what both forms share.
func registerBitReverse(op Operation) Op {
	op.Name, op.Func = "BitReverse", ops.BitReverse[uint32]
	op.Call = func(s *driver.Stream, a *Args) error { return ops.BitReverse(s, a.Dst.Matrix, a.Src.Matrix) }
	op.From = func(c *Case, i, j int) (row, col int) {
		return int(bits.Reverse64(uint64(i)) >> (64 - bits.TrailingZeros(uint(c.Rows)))), j
	}
	op.randomize = func(_ Rand, c *Case) { c.Rows = floorPowerOfTwo(c.Rows) }
	op.Examples = []Case{{Rows: 32, Cols: 32}}

	op.Note = "`rows` is a power of two"
	op.check = func(c *Case) error {
		if bits.OnesCount(uint(c.Rows)) != 1 {
			return fmt.Errorf("rows is %d, want a power of two", c.Rows)
		}
		return nil
	}
	op.plan = func(p *planner) { p.mapRows(verify.Axis{Src: 1, Reversed: bits.TrailingZeros(uint(p.Rows))}) }
	op.scale = func(c *Case, s scaling) {
		c.Rows = 1 << int(math.Round(math.Log2(float64(c.Rows))))
		c.Cols = resize(s.old.Cols, s.factor*float64(s.old.Rows)/float64(c.Rows))
	}
	op.sweep = func(_ Rand, c *Case) {
		elements := c.Rows * c.Cols
		c.Rows = floorPowerOfTwo(2*c.Rows - 1)
		c.Cols = intmath.CeilDiv(elements, c.Rows)
	}
	return register(op)
}
