package gpu

import "github.com/purecuda/purecuda/internal/core"

var padKernels = newRemapKernels("pad")

// Pad puts src in the top left of dst, and zeros elsewhere. With equal shapes it is a copy.
func Pad(s *core.Stream, dst, src *core.Matrix) error {
	if dst.Rows == src.Rows && dst.Dense() && src.Dense() {
		flatDst, flatSrc := flatten(*dst), flatten(*src)
		dst, src = &flatDst, &flatSrc
	}
	m := padMap{newSource(src), uint64(src.Cols)}
	access := m.pattern(max(height(src), height(dst)/2), height(src))
	return launchRemap(s, padKernels, dst, m, access, writes(dst.Mem), reads(src.Mem))
}
