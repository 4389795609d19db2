package ops

import "testing"

// LowerLimits makes small matrices take the paths of huge ones, until the test ends.
func LowerLimits(t *testing.T) {
	lower := func(limit *int, to int) {
		was := *limit
		*limit = to
		t.Cleanup(func() { *limit = was })
	}
	lower(&wideFrom, 0)
	lower(&stagedIndices, 1000)
	lower(&hugePeriod, 2000)
}
