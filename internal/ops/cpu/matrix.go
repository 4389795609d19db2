package cpu

// A Matrix is a column-major shape over bytes.
type Matrix struct {
	Data       []byte // from the first element on
	Elem       int    // bytes
	Rows, Cols int
	Stride     int // elements from one column to the next
}

func (m Matrix) empty() bool { return m.Elem == 0 || m.Rows == 0 || m.Cols == 0 }

// pitch returns the bytes from one column to the next.
func (m Matrix) pitch() int { return m.Stride * m.Elem }

// size returns the bytes in all the elements.
func (m Matrix) size() int { return m.Rows * m.Cols * m.Elem }

// at returns the memory from an element on.
func (m Matrix) at(row, col int) []byte { return m.Data[(col*m.Stride+row)*m.Elem:] }

// column returns the bytes of column j.
func (m Matrix) column(j int) []byte { return m.at(0, j)[:m.Rows*m.Elem] }

func (m Matrix) columns() lines {
	return lines{data: m.Data, n: m.Cols, bytes: m.Rows * m.Elem, pitch: m.pitch()}
}

// sub returns rows by cols elements from (row, col) on, which may be anywhere if that is none.
func (m Matrix) sub(row, col, rows, cols int) Matrix {
	if m.Rows, m.Cols = rows, cols; !m.empty() {
		m.Data = m.at(row, col)
	}
	return m
}

// Planar is a matrix whose elements are several limbs, with each limb in a plane of its own.
type Planar struct {
	Matrix          // the first plane, with Data reaching to the end of the last
	Limbs       int // planes
	PlaneStride int // limbs from one plane to the next
}

// An Array is a shape of any rank over bytes.
type Array struct {
	Data    []byte // from the first element on
	Elem    int    // bytes
	Dims    []int
	Strides []int // elements
}
