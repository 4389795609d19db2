package gpu

import "github.com/purecuda/purecuda/internal/core"

var collapseKernels = &byColumnKernels{
	&remapKernels{words: newWordKernels("collapse"), runs: newKernel("collapse_runs"), long: newKernel("collapse_long")},
	&columnKernels{words: [3]kernel{newKernel("collapse_columns_1")}},
}

// Collapse sets dst[i,j] = src[i*step, j].
func Collapse(s *core.Stream, dst, src *core.Matrix, step int) error {
	if step == 1 {
		return Pad(s, dst, src)
	}
	size := src.Elem
	m := collapseMap{newSource(src), newDivisor(size), uint64(step * size)}
	access := m.pattern(size, size)
	access.stride = max(access.stride, step*size)
	if (step-1)*size < burstBytes { // memory moves all of src anyway
		return launchByColumn(s, collapseKernels, dst, src, m, access, moves(&dst.Mem, &src.Mem))
	}
	return launchRemap(s, collapseKernels.remapKernels, dst, m, access, moves(&dst.Mem, &src.Mem))
}
