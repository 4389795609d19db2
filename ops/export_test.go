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
	PreferTwoPasses(t, 1<<16)
	set(t, &largeFill, 1000)
	set(t, &stagedIndices, 1000)
}

// PreferTwoPasses makes small selections go through at most that much scratch memory, until the test ends.
func PreferTwoPasses(t *testing.T, scratch int) {
	set(t, &gpu.CachedColumns, 0)
	set(t, &gpu.LaunchCost, 0)
	set(t, &gpu.MaxSelectScratch, scratch)
}

// LimitScratch gives TransposeInPlace only a share of any matrix for scratch, until the test ends.
func LimitScratch(t *testing.T, share int) {
	set(t, &scratchLimit, func(bytes int) int { return max(1, bytes/share) })
}

// LimitPieces makes UploadRows and DownloadRows cut pieces of at most that many bytes, until the test ends.
func LimitPieces(t *testing.T, bytes int) {
	set(t, &gpu.MaxPieceBytes, bytes)
}
