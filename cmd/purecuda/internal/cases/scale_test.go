package cases

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/internal/optable"
)

func TestScaledHasThatManyBytes(t *testing.T) {
	for _, factor := range []float64{0.1, 1, 10} {
		for _, c := range builtin(t) {
			assert.InEpsilon(t, factor, float64(floorOf(t, c.Scaled(factor)))/float64(floorOf(t, c)), 0.3, c.Name)
		}
	}
}

func TestScaledStaysValid(t *testing.T) {
	for _, factor := range []float64{1e-9, 1e-6, 1e-3, 0.999, 3, 100} {
		for _, c := range slices.Concat(builtin(t), OfLayout(optable.Large.Sweep(300, 2)), AlgorithmSweep(300, 2, optable.Small)) {
			assert.Positive(t, floorOf(t, c.Scaled(factor)))
		}
	}
}

func TestScaledKeepsTheKindOfShape(t *testing.T) {
	for _, tc := range []struct{ from, want [2]int }{
		{[2]int{16384, 16384}, [2]int{5184, 5184}}, // square and aligned
		{[2]int{16381, 16387}, [2]int{5181, 5183}}, // odd
		{[2]int{37, 4194304}, [2]int{37, 419456}},
		{[2]int{1000003, 256}, [2]int{100001, 256}},
		{[2]int{100, 250}, [2]int{52, 50}},
	} {
		c := optable.Case{Op: optable.Transpose, Elem: 4, Rows: tc.from[0], Cols: tc.from[1]}.Scaled(0.1)
		assert.InDelta(t, tc.want[0], c.Rows, float64(tc.want[0]/50))
		assert.InDelta(t, tc.want[1], c.Cols, float64(tc.want[1]/50))
		for i, side := range []int{c.Rows, c.Cols} {
			assert.Equal(t, tc.from[i]%2, side%2, tc.from)
			assert.Equal(t, tc.from[i]%64 == 0, side%64 == 0, tc.from)
		}
	}
	assert.Equal(t, []int{32, 64, 112, 112}, optable.Case{Op: optable.Permute, Dims: []int{320, 64, 112, 112}}.Scaled(0.1).Dims)
}
