package gpu

import "github.com/purecuda/purecuda/internal/core"

var collapseKernels = &remapKernels{words: newWordKernels("collapse"), runs: newKernel("collapse_runs")}

// collapseMap is Collapse in ptx/collapse.cu.
type collapseMap struct {
	source
	size divisor
	step uint64
}

// Collapse sets dst[i,j] = src[i*step, j].
func Collapse(s *core.Stream, dst, src *core.Matrix, step int) error {
	if step == 1 {
		return Pad(s, dst, src)
	}
	size := src.Elem
	m := collapseMap{newSource(src), newDivisor(size), uint64(step * size)}
	x := m.texture(size, size)
	x.stride = max(x.stride, step*size)
	return launchRemap(s, collapseKernels, dst, m, x, writes(dst.Mem), reads(src.Mem))
}
