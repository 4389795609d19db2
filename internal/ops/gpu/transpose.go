package gpu

import "github.com/purecuda/purecuda/internal/core"

// Transpose sets dst[j,i] = src[i,j].
func Transpose(s *core.Stream, dst, src *core.Matrix) error {
	size := src.Elem
	c := stridedCopy{dst: dst.Mem, src: src.Mem, size: size}
	c.add(axis{src.Cols, size, pitch(src)})
	c.add(axis{src.Rows, pitch(dst), size})
	return c.launch(s)
}
