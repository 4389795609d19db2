package optable

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSweepDependsOnSeedAndNumberAlone(t *testing.T) {
	assert.Equal(t, Large.Sweep(5, 7), Large.Sweep(50, 7)[:5])
	assert.NotEqual(t, Large.Sweep(5, 7), Large.Sweep(5, 8))
}

func TestSweepCoversItsRanges(t *testing.T) {
	all := Large.Sweep(2000, 1)
	sizes := map[int]bool{}
	var aspects []float64
	var odd, offset, gapped int
	for _, c := range all {
		p := planOf(t, c)
		assert.GreaterOrEqual(t, c.Elem*max(p.Src.Rows*p.Src.Cols, p.Dst.Rows*p.Dst.Cols), 256<<20, c.Name)
		assert.GreaterOrEqual(t, p.Floor, 256<<20, c.Name)
		assert.LessOrEqual(t, p.Src.BufferSize()+p.Dst.BufferSize(), 8<<30, c.Name)
		sizes[c.Elem] = true
		aspects = append(aspects, float64(p.Dst.Rows)/float64(p.Dst.Cols))
		odd, offset, gapped = odd+p.Dst.Rows%2, offset+min(c.Src.Offset, 1), gapped+min(c.Dst.Gap, 1)
	}
	assert.Len(t, sizes, 64)
	assert.Less(t, slices.Min(aspects), 1.2e-8)
	assert.Greater(t, slices.Max(aspects), 0.8e8)
	assert.Greater(t, min(odd, offset, gapped), len(all)/5)
	for _, op := range All() {
		assert.Equal(t, op.sweep != nil, slices.ContainsFunc(all, func(c Case) bool { return c.Op == op.Op }), op.Op)
	}
}

func TestSweepDrawsDenseSelections(t *testing.T) {
	assert.True(t, slices.ContainsFunc(Large.Sweep(300, 1), func(c Case) bool { return c.IsDenseSelection() && c.Elem <= 2 && c.A > c.Rows/4 }))
}

func TestSmallSweepCoversItsSizes(t *testing.T) {
	var floors []int
	for _, c := range Small.Sweep(500, 1) {
		floors = append(floors, planOf(t, c).Floor)
	}
	slices.Sort(floors)
	assert.GreaterOrEqual(t, floors[0], 1<<20)
	assert.Less(t, floors[len(floors)/10], 8<<20)
	assert.InDelta(t, 32<<20, floors[len(floors)/2], 16<<20)
	assert.Greater(t, floors[len(floors)*9/10], 128<<20)
}
