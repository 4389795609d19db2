package gpu

import "github.com/purecuda/purecuda/internal/core"

// height returns the bytes in a column.
func height(m *core.Matrix) int { return m.Rows * m.Elem }

// pitch returns the bytes from one column to the next, or 0 if there is no next.
func pitch(m *core.Matrix) int {
	if m.Cols <= 1 {
		return 0
	}
	return m.Stride * m.Elem
}

// dense is Dense without its copy of m.
func dense(m *core.Matrix) bool { return m.Cols <= 1 || m.Stride == m.Rows || m.Mem.Size() == 0 }

// flatten returns a dense matrix as one column.
func flatten(m core.Matrix) core.Matrix {
	m.Rows, m.Cols, m.Stride = m.Rows*m.Cols, 1, m.Rows*m.Cols
	return m
}
