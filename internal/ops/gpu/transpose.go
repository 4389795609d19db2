package gpu

import "github.com/purecuda/purecuda/internal/core"

// Transpose sets dst[j,i] = src[i,j].
func Transpose(s *core.Stream, dst, src *core.Matrix) error {
	size := src.Elem
	m := move{dst: dst.Mem, src: src.Mem, size: size}
	m.add(axis{src.Cols, size, pitch(src)})
	m.add(axis{src.Rows, pitch(dst), size})
	return m.launch(s)
}
