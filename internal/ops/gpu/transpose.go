package gpu

import "github.com/purecuda/purecuda/internal/core"

// Transpose sets dst[j,i] = src[i,j].
func Transpose(s *core.Stream, dst, src *core.Matrix) error {
	size := src.Elem
	var c stridedCopy
	c.start(&dst.Mem, &src.Mem, size)
	c.add(axis{src.Cols, size, pitch(src)})
	c.add(axis{src.Rows, pitch(dst), size})
	return c.launch(s)
}
