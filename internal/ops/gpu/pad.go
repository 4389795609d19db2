package gpu

import "github.com/purecuda/purecuda/internal/core"

var padKernels, padColumns = newRemapKernels("pad"), newColumnKernels("pad")

// Pad puts src in the top left of dst, and zeros elsewhere. With equal shapes it is a copy.
func Pad(s *core.Stream, dst, src *core.Matrix) error {
	if dst.Rows == src.Rows && dense(dst) && dense(src) {
		flatDst, flatSrc := flatten(*dst), flatten(*src)
		dst, src = &flatDst, &flatSrc
	}
	m := padMap{newSource(src), uint64(src.Cols)}
	access := m.pattern(max(height(src), height(dst)/2), height(src))
	if dst.Mem.Size() > smallCopy {
		t := newColumnTiling(dst, src, access)
		if k := t.choose(padColumns); k != nil && src.Cols > 0 {
			if err := zeroColumns(s, dst, src.Cols); err != nil {
				return err
			}
			return launchColumns(s, k, &t, m, moves(&dst.Mem, &src.Mem))
		}
	}
	return launchRemap(s, padKernels, dst, m, access, moves(&dst.Mem, &src.Mem))
}

// zeroColumns zeroes the columns of dst from that one on.
func zeroColumns(s *core.Stream, dst *core.Matrix, first int) error {
	return zero(s, dst.Sub(0, first, dst.Rows, dst.Cols-first))
}

// zero zeroes m, which may be empty.
func zero(s *core.Stream, m core.Matrix) error {
	if m.Empty() {
		return nil
	}
	m.Elem, m.Rows, m.Stride = 1, height(&m), pitch(&m)
	return Fill(s, &m, []byte{0})
}

// ZeroAround zeroes all of dst but its top left corner of that many rows and columns.
func ZeroAround(s *core.Stream, dst *core.Matrix, rows, cols int) error {
	if err := zero(s, dst.Sub(rows, 0, dst.Rows-rows, cols)); err != nil {
		return err
	}
	return zeroColumns(s, dst, cols)
}
