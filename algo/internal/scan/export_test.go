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

// LargestTiling returns the tiling of a large input with elements of that size.
func LargestTiling(size int) Tiling {
	return chooseTiling(&core.Matrix{Elem: size, Rows: 1 << 30, Cols: 1}, 1)
}
