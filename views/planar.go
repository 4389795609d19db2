package views

import (
	"cmp"
	"fmt"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// A Planar is a matrix, or with one column a vector, whose elements are several limbs of type B, as those of an
// extension field are. Each limb has a plane of its own, so that a kernel's loads coalesce:
// limb k of element (i, j) is at i + j*stride + k*planeStride.
type Planar[B any] core.Opaque[Planar[B], core.Planar]

func (p Planar[B]) core() core.Planar { return core.Open(p) }

func failedPlanar[B any](err error) Planar[B] {
	return core.Seal[Planar[B]](core.Planar{Mem: core.Failed(err)})
}

func planarResult[B any](call string, p core.Planar, err error) (Planar[B], error) {
	if err = errs.In(call, cmp.Or(err, p.Mem.Check())); err != nil {
		return failedPlanar[B](err), err
	}
	return core.Seal[Planar[B]](p), nil
}

// NewPlanar returns mem, which has exactly rows*cols*limbs limbs, as dense planes, one after the other.
func NewPlanar[B any](mem devmem.Mem[B], rows, cols, limbs int) (Planar[B], error) {
	p, err := densePlanes(unwrap.Mem(mem), elem.Size[B](), rows, cols, limbs)
	return planarResult[B]("views.NewPlanar", p, err)
}

func densePlanes(x core.Span, size, rows, cols, limbs int) (core.Planar, error) {
	_, tooWide := core.Count(cols, limbs) // possible without rows
	if err := cmp.Or(checkLimbs(limbs), checkLen(x, rows, cols, limbs), tooWide); err != nil {
		return core.Planar{}, err
	}
	return core.Planar{Mem: x.Mem, Elem: size, Rows: rows, Cols: cols, Stride: rows, Limbs: limbs, PlaneStride: rows * cols}, nil
}

func checkLimbs(limbs int) error {
	if limbs < 1 {
		return errs.New(devmem.ErrRange, "an element has at least one limb, not %d", limbs)
	}
	return nil
}

// AllocPlanar returns dense, zeroed planes, and the buffer that owns their memory.
func AllocPlanar[B any](s *driver.Stream, rows, cols, limbs int) (Planar[B], *devmem.Buffer[B], error) {
	var p core.Planar
	buffer, err := allocate[B]("views.AllocPlanar", s, func(x core.Span) (err error) {
		p, err = densePlanes(x, elem.Size[B](), rows, cols, limbs)
		return err
	}, rows, cols, limbs)
	if err != nil {
		return failedPlanar[B](err), nil, err
	}
	return core.Seal[Planar[B]](p), buffer, nil
}

// PlanarOf takes each run of that many columns of m as the limbs of one column. That is the layout that ops.Split writes.
func PlanarOf[B any](m Matrix[B], limbs int) (Planar[B], error) {
	const call = "views.PlanarOf"
	c := m.core()
	if err := cmp.Or(c.Mem.Err(), checkLimbs(limbs)); err != nil {
		return planarResult[B](call, core.Planar{}, err)
	}
	stride, ok := elem.Mul(c.Stride, limbs)
	if c.Cols%limbs != 0 || !ok {
		return planarResult[B](call, core.Planar{}, errs.New(devmem.ErrRange, "%d columns do not make elements of %d limbs", c.Cols, limbs))
	}
	return planarResult[B](call, core.Planar{Mem: c.Mem, Elem: c.Elem, Rows: c.Rows, Cols: c.Cols / limbs, Stride: stride, Limbs: limbs, PlaneStride: c.Stride}, nil)
}

// Rows returns the number of rows.
func (p Planar[B]) Rows() int { return p.core().Rows }

// Cols returns the number of columns.
func (p Planar[B]) Cols() int { return p.core().Cols }

// Limbs returns the number of limbs in an element, which is the number of planes.
func (p Planar[B]) Limbs() int { return p.core().Limbs }

// Stride returns the number of limbs from one column to the next, within a plane.
func (p Planar[B]) Stride() int { return p.core().Stride }

// PlaneStride returns the number of limbs from one plane to the next.
func (p Planar[B]) PlaneStride() int { return p.core().PlaneStride }

// Device is [Matrix.Device].
func (p Planar[B]) Device() *driver.Device { return (*driver.Device)(p.core().Mem.Device()) }

// Err is [Matrix.Err].
func (p Planar[B]) Err() error { return p.core().Mem.Check() }

// ReadOnly is [Matrix.ReadOnly].
func (p Planar[B]) ReadOnly() Planar[B] {
	c := p.core()
	c.Mem = c.Mem.ReadOnly()
	return core.Seal[Planar[B]](c)
}

// IsReadOnly is [Matrix.IsReadOnly].
func (p Planar[B]) IsReadOnly() bool { return p.core().Mem.IsReadOnly() }

// Plane returns the matrix of limb k.
func (p Planar[B]) Plane(k int) Matrix[B] {
	c := p.core()
	if err := checkIndex("Planar.Plane", c.Mem, "plane", k, c.Limbs); err != nil {
		return failedMatrix[B](err)
	}
	return matrix[B](c.Plane(k))
}

// Chunk is [Matrix.Chunk]. It keeps the plane stride.
func (p Planar[B]) Chunk(offset, rows int) Planar[B] {
	c := p.core()
	return p.sub(checkChunk("Planar.Chunk", c.Mem, "rows", offset, rows, c.Rows), offset, 0, rows, c.Cols)
}

// Range is [Matrix.Range]. It keeps the plane stride.
func (p Planar[B]) Range(row0, row1, col0, col1 int) Planar[B] {
	c := p.core()
	return p.sub(checkRange("Planar.Range", c.Mem, row0, row1, col0, col1, c.Rows, c.Cols), row0, col0, row1-row0, col1-col0)
}

// Col returns column j. It keeps the plane stride.
func (p Planar[B]) Col(j int) Planar[B] {
	c := p.core()
	return p.sub(checkIndex("Planar.Col", c.Mem, "column", j, c.Cols), 0, j, c.Rows, 1)
}

// sub returns rows by cols elements from (row, col) on, unless checking that range gave an error.
func (p Planar[B]) sub(err error, row, col, rows, cols int) Planar[B] {
	if err != nil {
		return failedPlanar[B](err)
	}
	c := p.core()
	if rows == 0 || cols == 0 {
		c.Mem = c.Mem.Sub(0, 0)
	} else {
		c.Mem = c.Mem.Sub((row+col*c.Stride)*c.Elem, (rows+(cols-1)*c.Stride+(c.Limbs-1)*c.PlaneStride)*c.Elem)
	}
	c.Rows, c.Cols = rows, cols
	return core.Seal[Planar[B]](c)
}

// Matrix returns the limbs as a matrix whose column limbs*j + k is limb k of column j: the inverse of [PlanarOf].
// It carries an error if those columns are not evenly spaced, as with several columns in whole planes.
func (p Planar[B]) Matrix() Matrix[B] {
	c := p.core()
	m := core.Matrix{Mem: c.Mem, Elem: c.Elem, Rows: c.Rows, Cols: c.Cols * c.Limbs, Stride: c.PlaneStride}
	switch {
	case c.Limbs == 1 || c.Cols == 0:
		m.Stride = c.Stride
	case c.Cols > 1 && c.Stride != c.Limbs*c.PlaneStride:
		return failedMatrix[B](errs.New(devmem.ErrRange,
			"Planar.Matrix: with stride %d and plane stride %d, no one stride leads through the %d limbs of every column", c.Stride, c.PlaneStride, c.Limbs))
	}
	return matrix[B](m)
}

// PtrAndStride returns [Planar.Matrix] in that form: a pointer to the first limb, and the plane stride.
func (p Planar[B]) PtrAndStride() PtrAndStride[B] { return p.Matrix().PtrAndStride() }

// Wrapping is PtrAndStride with the rows and the columns, which count whole elements.
func (p Planar[B]) Wrapping() Wrapping[B] {
	w := p.Matrix().Wrapping()
	w.cols /= uint32(max(1, p.Limbs()))
	return w
}

// CopyFrom enqueues a copy from host, which holds dense planes, one after the other.
// To get from whole elements to planes, upload them and call ops.SplitPlanar.
func (p Planar[B]) CopyFrom(s *driver.Stream, host []B) error {
	return result(s, "Planar.CopyFrom", p.copy(s, intoView, host))
}

// CopyTo copies to host, as dense planes one after the other, and so waits for the stream's earlier work.
func (p Planar[B]) CopyTo(s *driver.Stream, host []B) error {
	return result(s, "Planar.CopyTo", p.copy(s, outOfView, host))
}

func (p Planar[B]) copy(s *driver.Stream, d direction, host []B) error {
	c := p.core()
	return d.inSteps(s, c.Mem, func(s *driver.Stream) error {
		if err := checkLen(pageable(host), c.Rows, c.Cols, c.Limbs); err != nil {
			return err
		}
		for k, n := 0, c.Rows*c.Cols; k*n < len(host); k++ {
			if err := p.Plane(k).copyDense(s, d, pageable(host[k*n:][:n])); err != nil {
				return err
			}
		}
		return nil
	})
}

// At returns the limbs of element (i, j), as [Matrix.At] does an element.
func (p Planar[B]) At(s *driver.Stream, i, j int) ([]B, error) {
	return p.limbsOf(i, j).download(s, "Planar.At")
}

// Set sets the limbs of element (i, j), as [Matrix.Set] does an element.
func (p Planar[B]) Set(s *driver.Stream, i, j int, limbs []B) error {
	return result(s, "Planar.Set", p.limbsOf(i, j).copyDense(s, intoView, pageable(limbs)))
}

// limbsOf returns element (i, j) as one row.
func (p Planar[B]) limbsOf(i, j int) Matrix[B] {
	c := p.core()
	return p.sub(checkElement(c.Mem, i, j, c.Rows, c.Cols), i, j, 1, 1).Matrix()
}

// String gives the type, the shape and the device.
func (p Planar[B]) String() string {
	c := p.core()
	return core.Describe("Planar", elem.Name[B](), fmt.Sprintf("%dx%d of %d limbs", c.Rows, c.Cols, c.Limbs), c.Mem)
}
