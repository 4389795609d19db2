package cpuops

import "slices"

// TransposeInPlace turns a dense m into its dense transpose.
func TransposeInPlace(m Matrix) {
	if m.empty() {
		return
	}
	Transpose(Matrix{m.Data, m.Elem, m.Cols, m.Rows, m.Cols}, Matrix{slices.Clone(m.Data), m.Elem, m.Rows, m.Cols, m.Rows})
}
