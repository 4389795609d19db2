package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var transposePadKernels = &remapKernels{words: wordKernels{0: newKernel("transposepad_1"), 2: newKernel("transposepad_4"), 4: newKernel("transposepad_16")}}

// TransposePad puts the transpose of src in the top left of dst, and zeros elsewhere.
func TransposePad(s *core.Stream, dst, src *core.Matrix) error {
	switch {
	case src.Empty():
		return zero(s, *dst)
	case dst.Mem.Size() <= smallCopy:
		return transposePadWords(s, dst, src)
	}
	// The tiles take the zeros below the transpose too, or else as many as end its last line. A fill is faster for the rest.
	size, rows := dst.Elem, dst.Rows
	if (rows-src.Cols)*size > maxTilePadding {
		rows = min(rows, intmath.RoundUp(src.Cols, lineBytes/alignment(size, lineBytes)))
	}
	corner := dst.Sub(0, 0, rows, src.Rows)
	if err := transposePadRows(s, &corner, src); err != nil {
		return err
	}
	return ZeroAround(s, dst, corner.Rows, corner.Cols)
}

// transposePadRows is TransposePad for a dst that has a column for each row of src.
func transposePadRows(s *core.Stream, dst, src *core.Matrix) error {
	if dst.Rows == src.Cols {
		return Transpose(s, dst, src)
	}
	size := dst.Elem
	var c stridedCopy
	c.start(&dst.Mem, &src.Mem, size)
	c.add(axis{dst.Rows, size, max(pitch(src), height(src))})
	c.add(axis{src.Rows, pitch(dst), size})
	if t := new(tiling); c.rank == 2 && t.find(&c) {
		t.zeroCols = dst.Rows - src.Cols
		return t.launch(s, c.unalignedSegment(1) > 0)
	}
	return transposePadWords(s, dst, src)
}

func transposePadWords(s *core.Stream, dst, src *core.Matrix) error {
	size := dst.Elem
	m := transposePadMap{newSource(src), newDivisor(size), uint64(src.Rows), uint64(src.Cols)}
	return launchRemap(s, transposePadKernels, dst, m, m.pattern(size, size), moves(&dst.Mem, &src.Mem))
}
