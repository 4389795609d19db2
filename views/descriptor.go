package views

import (
	"math"
	"structs"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// The structs in this file are those of the device header, byte for byte.

func addDescriptor[D any](args driver.Args, what string, d D, w core.Window, access driver.Access) {
	core.AddDescriptor(core.Args(args), what, d, w, core.Access(access))
}

// setColumns says which bytes of its window the matrix that has just been added has.
func setColumns(args driver.Args, columnBytes, cols, strideBytes int) {
	if a := core.Args(args); a.WantsLayouts() {
		a.SetLayout(columnBytes, core.Level{Count: cols, Stride: strideBytes})
	}
}

// AddTo gives the vector as a kernel's next argument, a purecuda::Vector.
func (v Vector[T]) AddTo(args driver.Args, access driver.Access) {
	c := v.core()
	addDescriptor(args, "a Vector", struct {
		_    structs.HostLayout
		data uint64
		len  int64
	}{data: c.Mem.Addr(), len: int64(c.Rows)}, c.Mem, access)
}

// AddTo gives the matrix as a kernel's next argument, a purecuda::Matrix.
func (m Matrix[T]) AddTo(args driver.Args, access driver.Access) {
	c := m.core()
	addDescriptor(args, "a Matrix", struct {
		_                  structs.HostLayout
		data               uint64
		rows, cols, stride int64
	}{data: c.Mem.Addr(), rows: int64(c.Rows), cols: int64(c.Cols), stride: int64(c.Stride)}, c.Mem, access)
	setColumns(args, c.Rows*c.Elem, c.Cols, c.Stride*c.Elem)
}

// AddTo gives the view as a kernel's next argument, a purecuda::Planar. It points at limbs.
func (p Planar[B]) AddTo(args driver.Args, access driver.Access) {
	c := p.core()
	addDescriptor(args, "a Planar", struct {
		_                                      structs.HostLayout
		data                                   uint64
		rows, cols, stride, planeStride, limbs int64
	}{
		data: c.Mem.Addr(), rows: int64(c.Rows), cols: int64(c.Cols), stride: int64(c.Stride),
		planeStride: int64(c.PlaneStride), limbs: int64(c.Limbs),
	}, c.Mem, access)
	if a := core.Args(args); a.WantsLayouts() {
		a.SetLayout(c.Rows*c.Elem, core.Level{Count: c.Cols, Stride: c.Stride * c.Elem}, core.Level{Count: c.Limbs, Stride: c.PlaneStride * c.Elem})
	}
}

// AddTo gives the array as a kernel's next argument, a purecuda::Array.
func (a Array[T]) AddTo(args driver.Args, access driver.Access) {
	c := a.core()
	d := struct {
		_             structs.HostLayout
		data          uint64
		rank, order   int32
		dims, strides [core.MaxRank]int64
	}{data: c.Mem.Addr(), rank: int32(c.Rank), order: int32(a.Order())}
	for axis := range d.dims {
		d.dims[axis] = 1
		if axis < c.Rank {
			d.dims[axis], d.strides[axis] = int64(c.Dims[axis]), int64(c.Strides[axis])
		}
	}
	addDescriptor(args, "an Array", d, c.Mem, access)
	if all := core.Args(args); all.WantsLayouts() {
		levels := make([]core.Level, c.Rank)
		for axis := range levels {
			levels[axis] = core.Level{Count: c.Dims[axis], Stride: c.Strides[axis] * c.Elem}
		}
		all.SetLayout(c.Elem, levels...)
	}
}

// AddTo gives the array as a kernel's next argument, a purecuda::Tagged.
func (t Tagged) AddTo(args driver.Args, access driver.Access) {
	// Data and tags are one allocation, so holding either holds both.
	addDescriptor(args, "a Tagged", struct {
		_           structs.HostLayout
		data, tags  uint64
		len         int64
		slot, kinds int32
	}{
		data: t.data.Addr(), tags: t.tags.Addr(), len: int64(t.len),
		slot: int32(t.union.slot), kinds: int32(len(t.union.types)),
	}, t.data, access)
	if a := core.Args(args); a.WantsLayouts() {
		a.Use(core.Use{Mem: t.tags, Access: core.Access(access)})
	}
}

// PtrAndStride is a kernel argument of 16 bytes, as existing prover kernels take it:
// a pointer to the first element, and a uint64 stride in elements.
type PtrAndStride[T any] struct {
	mem        core.Window
	stride     int
	rows, cols int // only to tell which bytes it has
}

// PtrAndStride returns the matrix in that form.
func (m Matrix[T]) PtrAndStride() PtrAndStride[T] {
	return PtrAndStride[T]{m.core().Mem, m.Stride(), m.Rows(), m.Cols()}
}

// PtrAndStride returns the vector in that form. The stride is that of [Vector.Stride].
func (v Vector[T]) PtrAndStride() PtrAndStride[T] { return v.Matrix().PtrAndStride() }

// Err returns the error that a launch with p would give.
func (p PtrAndStride[T]) Err() error { return p.mem.Check() }

// AddTo gives p as a kernel's next argument.
func (p PtrAndStride[T]) AddTo(args driver.Args, access driver.Access) {
	addDescriptor(args, "a PtrAndStride", [2]uint64{p.mem.Addr(), uint64(p.stride)}, p.mem, access)
	p.setColumns(args)
}

func (p *PtrAndStride[T]) setColumns(args driver.Args) {
	setColumns(args, p.rows*elem.Size[T](), p.cols, p.stride*elem.Size[T]())
}

// Wrapping is a kernel argument of 24 bytes, as existing prover kernels take it: a [PtrAndStride],
// then uint32 rows and uint32 cols. The kernel indexes modulo both.
type Wrapping[T any] struct {
	start      PtrAndStride[T]
	rows, cols uint32
}

// Wrapping returns the matrix in that form. It carries an error if the rows or columns do not fit 32 bits.
func (m Matrix[T]) Wrapping() Wrapping[T] {
	if uint64(max(m.Rows(), m.Cols())) > math.MaxUint32 {
		m = failedMatrix[T](errs.New(devmem.ErrRange, "views.Wrapping: the sizes of a %dx%d matrix do not fit 32 bits", m.Rows(), m.Cols()))
	}
	return Wrapping[T]{m.PtrAndStride(), uint32(m.Rows()), uint32(m.Cols())}
}

// Wrapping returns the vector in that form, as one column.
func (v Vector[T]) Wrapping() Wrapping[T] { return v.Matrix().Wrapping() }

// Err returns the error that a launch with w would give.
func (w Wrapping[T]) Err() error { return w.start.Err() }

// AddTo gives w as a kernel's next argument.
func (w Wrapping[T]) AddTo(args driver.Args, access driver.Access) {
	addDescriptor(args, "a Wrapping", struct {
		_            structs.HostLayout
		data, stride uint64
		rows, cols   uint32
	}{data: w.start.mem.Addr(), stride: uint64(w.start.stride), rows: w.rows, cols: w.cols}, w.start.mem, access)
	w.start.setColumns(args)
}
