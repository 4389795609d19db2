package ops

import "testing"

// LimitScratch gives TransposeInPlace only a share of any matrix for scratch, until the test ends.
func LimitScratch(t *testing.T, share int) {
	was := scratchLimit
	scratchLimit = func(bytes int) int { return max(1, bytes/share) }
	t.Cleanup(func() { scratchLimit = was })
}
