package gpu

import "github.com/purecuda/purecuda/internal/kernel/intrinsic"

// A Planar is a matrix whose elements are several limbs of type B, each limb in a plane of its own: a views.Planar.
type Planar[B any] struct {
	first              Matrix[B] // the plane of limb 0
	planeStride, limbs int
}

// Rows returns the number of rows.
func (p Planar[B]) Rows() int { return p.first.rows }

// Cols returns the number of columns.
func (p Planar[B]) Cols() int { return p.first.cols }

// Limbs returns the number of limbs in an element.
func (p Planar[B]) Limbs() int { return p.limbs }

// Plane returns the matrix of limb k.
func (p Planar[B]) Plane(k int) Matrix[B] {
	intrinsic.CheckIndex(k, p.limbs, "limb %d is out of range for %d limbs")
	m := p.first
	m.data = startOf(m.data, k*p.planeStride, m.Len() == 0)
	return m
}

// Ptr returns the address of limb k of element (i, j).
func (p Planar[B]) Ptr(i, j, k int) *B { return p.Plane(k).Ptr(i, j) }

// At returns limb k of element (i, j).
func (p Planar[B]) At(i, j, k int) B { return *p.Ptr(i, j, k) }

// Set sets limb k of element (i, j).
func (p Planar[B]) Set(i, j, k int, v B) { *p.Ptr(i, j, k) = v }

// Load gathers element (i, j) into limbs, of which there are [Planar.Limbs].
func (p Planar[B]) Load(i, j int, limbs []B) {
	first := p.element(i, j, len(limbs))
	for k := range limbs {
		limbs[k] = *advance(first, k*p.planeStride)
	}
}

// Store is the inverse of [Planar.Load].
func (p Planar[B]) Store(i, j int, limbs []B) {
	first := p.element(i, j, len(limbs))
	for k := range limbs {
		*advance(first, k*p.planeStride) = limbs[k]
	}
}

// element returns the address of the first limb of element (i, j), which must have that many.
func (p Planar[B]) element(i, j, limbs int) *B {
	intrinsic.Check(limbs == p.limbs, "got %d limbs for an element of %d", limbs, p.limbs, 0)
	return p.first.Ptr(i, j)
}

// Range is [Matrix.Range].
func (p Planar[B]) Range(row0, row1, col0, col1 int) Planar[B] {
	p.first = p.first.Range(row0, row1, col0, col1)
	return p
}

// Chunk is [Matrix.Chunk].
func (p Planar[B]) Chunk(offset, rows int) Planar[B] {
	return p.Range(offset, offset+rows, 0, p.Cols())
}

// Col returns column j.
func (p Planar[B]) Col(j int) Planar[B] { return p.Range(0, p.Rows(), j, j+1) }
