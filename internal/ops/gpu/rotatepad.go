package gpu

import "github.com/purecuda/purecuda/internal/core"

var rotatePadKernels = newRemapKernels("rotatepad")

// rotatePadMap is RotatePad in ptx/rotatepad.cu.
type rotatePadMap struct {
	source
	padded       divisor
	domain, size uint64
}

// RotatePad rotates each column of src up by one, and pads each block of domainRows rows with zeros to fill dst.
func RotatePad(s *core.Stream, dst, src *core.Matrix, domainRows int) error {
	size := src.Elem
	domain, padded := domainRows*size, height(dst)/(src.Rows/domainRows)
	m := rotatePadMap{newSource(src), newDivisor(padded), uint64(domain), uint64(size)}
	x := m.texture(padded/2, size)
	return launchRemap(s, rotatePadKernels, dst, m, x, writes(dst.Mem), reads(src.Mem))
}
