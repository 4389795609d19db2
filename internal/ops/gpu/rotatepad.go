package gpu

import "github.com/purecuda/purecuda/internal/core"

var rotatePadKernels = &byColumnKernels{newRemapKernels("rotatepad"), newColumnKernels("rotatepad")}

// RotatePad rotates each column of src up by one, and pads each block of domainRows rows with zeros to fill dst.
func RotatePad(s *core.Stream, dst, src *core.Matrix, domainRows int) error {
	if dst.Rows == src.Rows {
		domainRows = src.Rows // with no zeros, blocks would only cut runs short
	}
	size, blocks := src.Elem, src.Rows/domainRows
	domain, padded := domainRows*size, height(dst)/blocks
	m := rotatePadMap{newSource(src), newDivisor(padded), uint64(domain), uint64(size)}
	access, mem := m.pattern(max(padded/2, domain-size), size), moves(&dst.Mem, &src.Mem)
	if height(dst) < minColumnTileBytes/2 || blocks == 1 || access.run >= longRun || dst.Mem.Size() <= smallCopy {
		return launchByColumn(s, rotatePadKernels, dst, src, m, access, mem)
	}
	if whole := newColumnTiling(dst, src, access); height(dst) < maxTileColumn/2 {
		if k := whole.choose(rotatePadKernels.columns); k != nil {
			return launchColumns(s, k, &whole, m, mem)
		}
	}
	// In a long column, all blocks but the last are the columns of a Pad, whose src starts at the second element.
	t := columnTiling{
		dst:  columnRuns{addr: dst.Mem.Addr(), count: 1, length: padded, stride: padded, matrixStride: pitch(dst)},
		src:  columnRuns{addr: src.Mem.Addr() + uint64(size), count: 1, length: domain, stride: domain, matrixStride: pitch(src)},
		cols: blocks - 1, matrices: dst.Cols, run: access.run,
	}
	t.width = alignment(access.alignMask|t.dst.alignMask(), vectorBytes)
	k := t.choose(padColumns)
	if k == nil || t.cols < t.tileCols && (t.width > 1 || access.run >= ampleRun) {
		return launchByColumn(s, rotatePadKernels, dst, src, m, access, mem)
	}
	last := dst.Sub(t.cols*padded/size, 0, padded/size, dst.Cols)
	m.shift += uint64(t.cols * domain)
	if err := launchRemap(s, rotatePadKernels.remapKernels, &last, m, access, mem); err != nil {
		return err
	}
	return launchColumns(s, k, &t, padMap{source: source{base: t.src.addr, length: uint64(domain)}}, mem)
}
