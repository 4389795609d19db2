package gpu

import "github.com/purecuda/purecuda/internal/core"

var rotatePadKernels = &byColumnKernels{newRemapKernels("rotatepad"), newColumnKernels("rotatepad")}

// RotatePad rotates each column of src up by one, and pads each block of domainRows rows with zeros to fill dst.
func RotatePad(s *core.Stream, dst, src *core.Matrix, domainRows int) error {
	size := src.Elem
	domain, padded := domainRows*size, height(dst)/(src.Rows/domainRows)
	m := rotatePadMap{newSource(src), newDivisor(padded), uint64(domain), uint64(size)}
	access := m.pattern(padded/2, size)
	return launchByColumn(s, rotatePadKernels, dst, src, m, access, moves(&dst.Mem, &src.Mem))
}
