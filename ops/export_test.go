package ops

import (
	"testing"

	"github.com/purecuda/purecuda/internal/ops/gpu"
)

// set gives a variable that value until the test ends.
func set[T any](t *testing.T, variable *T, value T) {
	was := *variable
	*variable = value
	t.Cleanup(func() { *variable = was })
}

// LowerLimits makes small matrices take the paths of huge ones, until the test ends.
func LowerLimits(t *testing.T) {
	set(t, &gpu.Index64From, 0)
	set(t, &gpu.HugePeriod, 2000)
	PreferBuckets(t, 1<<16)
	set(t, &largeFill, 1000)
	set(t, &stagedIndices, 1000)
}

// PreferTwoPasses makes small selections go through at most that much scratch memory, until the test ends.
func PreferTwoPasses(t *testing.T, scratch int) {
	set(t, &gpu.CachedColumns, 0)
	set(t, &gpu.LaunchCost, 0)
	set(t, &gpu.MaxSelectScratch, scratch)
}

// PreferBuckets is PreferTwoPasses, and lets selections from a few columns sort their indices into buckets.
func PreferBuckets(t *testing.T, scratch int) {
	PreferTwoPasses(t, scratch)
	set(t, &gpu.BucketBytes, 1000)
}

// LimitScratch gives TransposeInPlace only a share of any matrix for scratch, until the test ends.
func LimitScratch(t *testing.T, share int) {
	set(t, &scratchLimit, func(bytes int) int { return max(1, bytes/share) })
}

// LimitPieces makes UploadRows and DownloadRows cut pieces of at most that many bytes, until the test ends.
func LimitPieces(t *testing.T, bytes int) {
	set(t, &gpu.MaxPieceBytes, bytes)
}
