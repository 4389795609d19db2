package cublas

import (
	"cmp"
	"unsafe"

	"github.com/purecuda/purecuda/cublas/internal/host"
	"github.com/purecuda/purecuda/cublas/internal/native"
	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// Gemm sets c = a·b, where a is m×k, b is k×n and c is m×n. Any of them may be a part of a larger matrix,
// or a vector, which is one column. c shares no element with a or b. If k is 0, the product is zero.
//
// Rows, columns and strides are below 2^31. For int8, cuBLAS wants [TransA] without [TransB], and multiples of 4 for k
// and for the strides and addresses of a and b. An operand in another layout is first copied into temporary memory.
func Gemm[C, T any](s *driver.Stream, c views.View[C], a, b views.View[T], opts ...Option) error {
	var r request
	r.setOptions(opts)
	setTypes[C, T](&r)
	openView(&r.C, c)
	openView(&r.A, a)
	openView(&r.B, b)
	var err error
	switch {
	case !r.A.Type.MultipliesInto(r.C.Type):
		err = errTypes[C, T]()
	case r.hasBatchAxis:
		err = errs.New(errs.Argument, "BatchAxis is for GemmBatched")
	}
	return core.Result((*core.Stream)(s), "cublas.Gemm", r.enqueue(s, err))
}

func openView[T any](x *product.Operand, v views.View[T]) {
	matrix, ok := v.(views.Matrix[T])
	if !ok {
		matrix = views.MatrixOf(v)
	}
	m := core.Peek(&matrix)
	x.Mem, x.Rows, x.Cols, x.Stride, x.Batch = m.Mem, m.Rows, m.Cols, m.Stride, 1
}

// A request is a product as the caller gave it.
type request struct {
	product.Product
	// rowMajor says that the rows, and not the columns, of each operand are contiguous and Stride apart.
	rowMajor     bool
	hasBatchAxis bool
	batchAxis    int
	multiplyInt8 func(*core.Stream, product.Product) error // nil for other types
}

func setTypes[C, T any](r *request) {
	t := typeOf[T]()
	r.C.Name, r.A.Name, r.B.Name = "c", "a", "b"
	r.C.Type, r.A.Type, r.B.Type = typeOf[C](), t, t
	if unsafe.Sizeof(*new(T)) == 1 { // a constant, so that only a program with int8 links the kernels that copy
		r.multiplyInt8 = multiplyInt8
	}
}

// usesLibrary reports whether cuBLAS does the device's work. Tests with a stand-in for cuBLAS replace it.
var usesLibrary = func(dev *driver.Device) bool { return dev.Kind() == driver.KindCUDA }

// enqueue checks the request, unless it has been refused already with err, and gives it to the stream.
func (r *request) enqueue(stream *driver.Stream, err error) error {
	s, p := (*core.Stream)(stream), &r.Product
	if err == nil {
		err = r.check()
	}
	switch {
	case err != nil || p.C.Rows == 0 || p.C.Cols == 0 || p.C.Batch == 0:
		// The stream and the memory come first, since a view that carries an error has no shape.
		return cmp.Or(core.Check(s, p.C.Use(core.Write), p.A.Use(core.Read), p.B.Use(core.Read)), err)
	case r.multiplyInt8 != nil:
		err = r.multiplyInt8(s, *p)
	default:
		err = multiply(s, p)
	}
	if err == nil && p.Beta == 0 {
		noteOverwritten(s, &p.C)
	}
	return err
}

func multiply(s *core.Stream, p *product.Product) error {
	if usesLibrary((*driver.Device)(s.Device())) {
		return native.Gemm(s, p)
	}
	return host.Enqueue(s, *p)
}

// check refuses what cuBLAS cannot do, and leaves the request normalized.
func (r *request) check() error {
	p := &r.Product
	if err := checkShapes(p); err != nil {
		return err
	}
	if p.Alpha != 1 || p.Beta != 0 {
		if err := checkScale(p); err != nil {
			return err
		}
	}
	r.normalize()
	return checkMemory(p)
}

// normalize turns the request into the column-major product that has the same result in memory.
func (r *request) normalize() {
	if _, r.K = r.A.Dims(); r.Alpha == 0 || r.K == 0 {
		r.K, r.Alpha = 0, 0
	}
	// A row-major matrix is its own transpose in column-major order, and cᵀ = bᵀ·aᵀ.
	if r.rowMajor {
		r.A, r.B = r.B, r.A
	}
	for _, x := range [...]*product.Operand{&r.C, &r.A, &r.B} {
		if r.rowMajor {
			x.Rows, x.Cols = x.Cols, x.Rows
		}
		// A stride that leads to no further element may be any number, which cuBLAS would check all the same.
		if x.Cols == 1 {
			x.Stride = x.Rows
		}
		if x.Batch == 1 {
			x.BatchStride = 0
		}
	}
}

// noteOverwritten ends the errors of what c held before.
func noteOverwritten(s *core.Stream, c *product.Operand) {
	if c.Batch == 1 || c.BatchStride == c.Cols*c.Stride {
		core.Overwrites(s, &core.Matrix{Mem: c.Mem, Elem: c.Type.Size(), Rows: c.Rows, Cols: c.Cols * c.Batch, Stride: c.Stride})
	}
}
