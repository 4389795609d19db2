package optable

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func planOf(t require.TestingT, c Case) Plan {
	plan, err := c.Plan()
	require.NoError(t, err, "%+v", c)
	return plan
}

func TestGapsCountEveryBurstTouched(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(name string, lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, name) }
		c := Case{Op: Fill, Elem: number("elem", 1, 20), Rows: number("rows", 1, 20), Cols: number("cols", 2, 150)}
		c.Dst = Placement{Offset: number("offset", 0, 70), Gap: number("gap", 1, 100)}
		bursts := map[int]bool{}
		for j := range c.Cols {
			for b := range c.Rows * c.Elem {
				bursts[((c.Dst.Offset+j*(c.Rows+c.Dst.Gap))*c.Elem+b)/64] = true
			}
		}
		slack := 0.0
		if c.Dst.Gap*c.Elem < 64 {
			slack = 2 * 63 // as in a dense matrix, the bursts at its two ends count only in part
		}
		assert.InDelta(t, 64*len(bursts), planOf(t, c).Floor, slack)
	})
}

func TestScatteredReadsCountEveryBurstTouched(t *testing.T) {
	const kept = 640
	for size := 1; size <= MaxElem; size++ {
		for _, step := range []int{128, 129, 130, 132} {
			bursts := map[int]bool{}
			for b := range kept * size {
				bursts[(b/size*step*size+b%size)/64] = true
			}
			c := Case{Op: Collapse, Elem: size, Rows: kept * step, Cols: 1, A: step}
			assert.Equal(t, kept*size+64*len(bursts), planOf(t, c).Floor, "%+v", c)
		}
	}
}
