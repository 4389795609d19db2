package scan

import (
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/internal/core"
)

// Tiling lets a test reach the upper levels of the look-back with a small input.
type Tiling = tiling

func EnqueueTiles[T any](s *core.Stream, dst, src core.Matrix, op operator.Op[T], exclusive bool, t Tiling) error {
	return enqueueTiles(s, &dst, &src, &op, exclusive, t)
}
