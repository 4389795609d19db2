package views

import (
	"cmp"
	"iter"
	"slices"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// Order says which axis of an [Array] is the fastest: the one along which elements are neighbours in memory.
type Order int

// The orders.
const (
	RowMajor Order = iota // the last axis, as in C and NumPy
	ColMajor              // the first axis, as in a Matrix
)

func (o Order) String() string {
	if o == ColMajor {
		return "column-major"
	}
	return "row-major"
}

// An Array has up to 8 dimensions. With none, it is one element. The zero Array has one dimension of size 0.
type Array[T any] core.Opaque[Array[T], core.Array]

func (a Array[T]) core() core.Array {
	c := core.Open(a)
	if c.Rank == 0 && c.Mem.Alloc() == nil {
		c.Rank, c.Strides[0] = 1, 1
	}
	return c
}

func failedArray[T any](err error) Array[T] {
	return core.Seal[Array[T]](core.Array{Mem: core.Failed(err), Rank: 1})
}

func arrayResult[T any](call string, a core.Array, err error) (Array[T], error) {
	if err = errs.In(call, cmp.Or(err, a.Mem.Check())); err != nil {
		return failedArray[T](err), err
	}
	return core.Seal[Array[T]](a), nil
}

// NewArray returns mem, which has exactly as many elements as the shape, as a dense array.
func NewArray[T any](mem devmem.Mem[T], order Order, dims ...int) (Array[T], error) {
	a, err := denseArray(unwrap.Mem(mem), elem.Size[T](), order, dims)
	return arrayResult[T]("views.NewArray", a, err)
}

func denseArray(x core.Span, size int, order Order, dims []int) (core.Array, error) {
	if order != RowMajor && order != ColMajor {
		return core.Array{}, errs.New(driver.ErrArgument, "order %d is neither RowMajor nor ColMajor", int(order))
	}
	if len(dims) > core.MaxRank {
		return core.Array{}, errs.New(devmem.ErrRange, "an array has up to %d dimensions, not %d", core.MaxRank, len(dims))
	}
	if err := checkLen(x, dims...); err != nil {
		return core.Array{}, err
	}
	a := core.Array{Mem: x.Mem, Elem: size, Rank: len(dims), ColMajor: order == ColMajor}
	copy(a.Dims[:], dims)
	stride := 1
	for k := range a.Rank {
		a.Strides[a.Axis(k)] = stride
		var ok bool
		if stride, ok = elem.Mul(stride, a.Dims[a.Axis(k)]); !ok { // an empty shape can still have huge sizes
			return core.Array{}, errs.New(devmem.ErrRange, "the strides of shape %s overflow", core.Shape(dims...))
		}
	}
	return a, nil
}

// AllocArray returns a dense, zeroed array, and the buffer that owns its memory.
func AllocArray[T any](s *driver.Stream, order Order, dims ...int) (Array[T], *devmem.Buffer[T], error) {
	var a core.Array
	buffer, err := allocate[T]("views.AllocArray", s, func(x core.Span) (err error) {
		a, err = denseArray(x, elem.Size[T](), order, dims)
		return err
	}, dims...)
	if err != nil {
		return failedArray[T](err), nil, err
	}
	return core.Seal[Array[T]](a), buffer, nil
}

// Rank returns the number of dimensions.
func (a Array[T]) Rank() int { return a.core().Rank }

// Dims returns the size of each dimension, in a new slice.
func (a Array[T]) Dims() []int {
	c := a.core()
	return slices.Clone(c.Dims[:c.Rank])
}

// Strides returns how many elements apart neighbours are along each axis, in a new slice.
func (a Array[T]) Strides() []int {
	c := a.core()
	return slices.Clone(c.Strides[:c.Rank])
}

// Len returns the number of elements.
func (a Array[T]) Len() int {
	c := a.core()
	n, _ := core.Count(c.Dims[:c.Rank]...) // checked when the array was made
	return n
}

// Order returns the order.
func (a Array[T]) Order() Order {
	if a.core().ColMajor {
		return ColMajor
	}
	return RowMajor
}

// Device is [Matrix.Device].
func (a Array[T]) Device() *driver.Device { return (*driver.Device)(a.core().Mem.Device()) }

// Ptr is [devmem.Slice.Ptr]: the address of the first element. [Array.Strides] leads to the others.
func (a Array[T]) Ptr() uint64 { return a.core().Mem.Addr() }

// Slice returns the array's memory, in the array's order. It carries an error if Range has left gaps in that.
func (a Array[T]) Slice() devmem.Slice[T] {
	c, n := a.core(), a.Len()
	if c.Mem.Err() == nil && c.Mem.Size() != n*elem.Size[T]() {
		c.Mem, n = core.Failed(errs.New(devmem.ErrRange, "Array.Slice: %s has strides %v, so it has gaps", core.Shape(a.Dims()...), a.Strides())), 0
	}
	return unwrap.Slice[T](core.Span{Mem: c.Mem, Len: n})
}

// Err is [Matrix.Err].
func (a Array[T]) Err() error { return a.core().Mem.Check() }

// ReadOnly is [Matrix.ReadOnly].
func (a Array[T]) ReadOnly() Array[T] {
	c := a.core()
	c.Mem = c.Mem.ReadOnly()
	return core.Seal[Array[T]](c)
}

// IsReadOnly is [Matrix.IsReadOnly].
func (a Array[T]) IsReadOnly() bool { return a.core().Mem.IsReadOnly() }

// Range returns the part from start up to end along one axis.
func (a Array[T]) Range(axis, start, end int) Array[T] {
	const call = "Array.Range"
	c := a.core()
	if err := checkIndex(call, c.Mem, "axis", axis, c.Rank); err != nil {
		return failedArray[T](err)
	}
	if !inRange(start, end, c.Dims[axis]) {
		return failedArray[T](errs.New(devmem.ErrRange, "%s: [%d:%d] is out of range for axis %d of %s", call, start, end, axis, core.Shape(c.Dims[:c.Rank]...)))
	}
	c.Dims[axis] = end - start
	fitMemory(&c, start*c.Strides[axis])
	return core.Seal[Array[T]](c)
}

// fitMemory fits a's memory to its shape, which now starts offset elements later.
func fitMemory(a *core.Array, offset int) {
	extent := 1
	for axis, dim := range a.Dims[:a.Rank] {
		if dim == 0 {
			a.Mem = a.Mem.Sub(0, 0)
			return
		}
		extent += (dim - 1) * a.Strides[axis]
	}
	a.Mem = a.Mem.Sub(offset*a.Elem, extent*a.Elem)
}

// Index returns part i along the slowest axis, with one dimension less: image i of a batch, say.
func (a Array[T]) Index(i int) Array[T] {
	c := a.core()
	if c.Rank == 0 {
		return failedArray[T](errs.New(devmem.ErrRange, "Array.Index: the array has no dimensions"))
	}
	axis := c.Axis(c.Rank - 1)
	if err := checkIndex("Array.Index", c.Mem, "index", i, c.Dims[axis]); err != nil {
		return failedArray[T](err)
	}
	offset := i * c.Strides[axis]
	copy(c.Dims[axis:], c.Dims[axis+1:])
	copy(c.Strides[axis:], c.Strides[axis+1:])
	c.Rank--
	fitMemory(&c, offset)
	return core.Seal[Array[T]](c)
}

// All iterates over what [Array.Index] returns. An error is yielded as in [Matrix.Columns].
func (a Array[T]) All() iter.Seq2[int, Array[T]] {
	return func(yield func(int, Array[T]) bool) {
		c := a.core()
		if c.Rank == 0 || c.Mem.Err() != nil {
			yield(0, a.Index(0))
			return
		}
		for i := range c.Dims[c.Axis(c.Rank-1)] {
			if !yield(i, a.Index(i)) {
				return
			}
		}
	}
}

// At is [Matrix.At], with one index for each dimension.
func (a Array[T]) At(s *driver.Stream, index ...int) (T, error) {
	return a.element(index).get(s, "Array.At")
}

// Set is [Matrix.Set], with one index for each dimension.
func (a Array[T]) Set(s *driver.Stream, value T, index ...int) error {
	return a.element(index).set(s, "Array.Set", value)
}

func (a Array[T]) element(index []int) Matrix[T] {
	c := a.core()
	if err := c.Mem.Err(); err != nil {
		return failedMatrix[T](err)
	}
	offset, ok := 0, len(index) == c.Rank
	for axis := 0; ok && axis < c.Rank; axis++ {
		offset += index[axis] * c.Strides[axis]
		ok = 0 <= index[axis] && index[axis] < c.Dims[axis]
	}
	if !ok {
		return failedMatrix[T](errs.New(devmem.ErrRange, "index %v is out of range for %s", slices.Clone(index), core.Shape(c.Dims[:c.Rank]...)))
	}
	return matrix[T](core.Span{Mem: c.Mem.Sub(offset*c.Elem, c.Elem), Len: 1}.Column(c.Elem))
}

// CopyFrom enqueues a copy from host, which is dense and in the array's order.
func (a Array[T]) CopyFrom(s *driver.Stream, host []T) error {
	return result(s, "Array.CopyFrom", a.copy(s, intoView, pageable(host)))
}

// CopyTo copies to host, dense and in the array's order, and so waits for the stream's earlier work.
func (a Array[T]) CopyTo(s *driver.Stream, host []T) error {
	return result(s, "Array.CopyTo", a.copy(s, outOfView, pageable(host)))
}

// Download is CopyTo into a new slice.
func (a Array[T]) Download(s *driver.Stream) ([]T, error) {
	return download(s, "Array.Download", a.core().Mem, a.Len(), func(host []T) error { return a.copy(s, outOfView, pageable(host)) })
}

// CopyFromSpan is CopyFrom from a span on the host or on the array's device. From pinned memory, the copy runs in the background.
func (a Array[T]) CopyFromSpan(s *driver.Stream, src devmem.Span[T]) error {
	return result(s, "Array.CopyFromSpan", a.copy(s, intoView, unwrap.Span(src)))
}

// CopyToSpan is CopyTo to a span on the host or on the array's device. To pinned memory, the copy runs in the background.
func (a Array[T]) CopyToSpan(s *driver.Stream, dst devmem.Span[T]) error {
	return result(s, "Array.CopyToSpan", a.copy(s, outOfView, unwrap.Span(dst)))
}

// copy copies between a and exactly its elements in other, one matrix at a time.
func (a Array[T]) copy(s *driver.Stream, d direction, other core.Span) error {
	c := a.core()
	held, err := core.Begin((*core.Stream)(s), d.use(c.Mem), (!d).use(other.Mem))
	if err != nil {
		return err
	}
	defer held.End()
	if err := checkLen(other, c.Dims[:c.Rank]...); err != nil {
		return err
	}
	if c.Mem.Overlaps(other.Mem) { // which no one step need do
		return errs.New(errs.Overlap, "dst and src share memory")
	}
	size, done := elem.Size[T](), 0
	for m := range a.matrices {
		n := m.Rows() * m.Cols()
		if err := m.copyDense((*driver.Stream)(held), d, core.Span{Mem: other.Mem.Sub(done*size, n*size), Len: n}); err != nil {
			return err
		}
		done += n
	}
	return nil
}

// Values is [Matrix.Values], in the array's order.
func (a Array[T]) Values(s *driver.Stream) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := outOfView.check(s, a.core().Mem); err != nil {
			var zero T
			yield(zero, result(s, "views.Values", err))
			return
		}
		for m := range a.matrices {
			for value, err := range m.Values(s) {
				if !yield(value, err) || err != nil {
					return
				}
			}
		}
	}
}

// String gives the type, the shape, the order and the device.
func (a Array[T]) String() string {
	c := a.core()
	return core.Describe("Array", elem.Name[T](), core.Shape(c.Dims[:c.Rank]...)+" "+a.Order().String(), c.Mem)
}
