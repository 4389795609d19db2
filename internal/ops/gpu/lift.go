package gpu

import "github.com/purecuda/purecuda/internal/core"

// Lift repeats the first rows of m down the rest.
func Lift(s *core.Stream, m *core.Matrix, rows int) error {
	rest, top := m.Sub(rows, 0, m.Rows-rows, m.Cols), m.Sub(0, 0, rows, m.Cols)
	// Writing round the first rows cuts a sector twice in each column. In short ones it is faster to write those rows again.
	if m.Mem.Size() > smallCopy && dense(m) && height(m) <= maxRewrittenColumn {
		lift := liftMap{newSource(&top), newDivisor(height(&top))}
		read := &top
		if height(&rest) < burstBytes { // memory moves all of m anyway
			read = m
		}
		t := newColumnTiling(m, read, lift.pattern(height(&top), height(&top)))
		t.inPlace = true
		if k := t.choose(liftColumns); k != nil {
			return launchColumns(s, k, &t, lift, operands{dst: &m.Mem})
		}
	}
	return Broadcast(s, &rest, &top)
}
