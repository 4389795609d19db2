package scan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo/internal/lookback"
	"github.com/purecuda/purecuda/internal/core"
)

func TestPlansKeepLimits(t *testing.T) {
	const sharedLimit = 48 << 10 // on every GPU
	for size := 1; size <= 2048; size++ {
		for _, bytes := range []int{1 << 16, 1 << 22, 1 << 25, 1 << 36} {
			src := &core.Matrix{Elem: size, Rows: bytes / size, Cols: 1}
			tiling := chooseTiling(src, 100)
			p, dynamic := plan(src, tiling)
			static := (lookback.MaxWarps+7)*max(size, 4) + 64
			require.LessOrEqual(t, static+dynamic, sharedLimit, "size %d", size)
			require.LessOrEqual(t, tiling.Threads, 256, "an operator may need 255 registers")
			require.Less(t, tiling.Threads*int(p.Run), maxPeriod/2)
			require.LessOrEqual(t, lookback.StateBytes(int(p.Tiles), max(size, 4)), bytes/20, "size %d", size)
		}
	}
}
