package cublas

import (
	"cmp"

	"github.com/purecuda/purecuda/cublas/internal/host"
	"github.com/purecuda/purecuda/cublas/internal/native"
	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// Gemm sets c = a·b, where a is m×k, b is k×n and c is m×n. Any of them may be a part of a larger matrix,
// or a vector, which is one column. c shares no element with a or b. If k is 0, the product is zero.
//
// Rows, columns and strides are below 2^31. Matrices of int8 start at a multiple of 4 bytes, and their strides
// are multiples of 4 too.
func Gemm[C, T any](s *driver.Stream, c views.View[C], a, b views.View[T], opts ...Option) error {
	r := request{options: combine(opts), typeErr: checkTypes[C, T]()}
	openView(&r.C, "c", c)
	openView(&r.A, "a", a)
	openView(&r.B, "b", b)
	if r.options.has(batchAxis) {
		r.layoutErr = errNoBatch
	}
	return core.Result((*core.Stream)(s), "cublas.Gemm", r.enqueue((*core.Stream)(s)))
}

func openView[T any](x *product.Operand, name string, v views.View[T]) {
	m := core.Open(views.MatrixOf(v))
	x.Name, x.Mem, x.Type = name, m.Mem, typeOf[T]()
	x.Rows, x.Cols, x.Stride, x.Batch = m.Rows, m.Cols, m.Stride, 1
}

// A request is a product as the caller gave it.
type request struct {
	product.Product
	options Option
	// rowMajor says that the rows, and not the columns, of each operand are contiguous and Stride apart.
	rowMajor bool
	// These wait until the stream and the memory have been checked, since a view that carries an error has no shape.
	typeErr, layoutErr error
}

// usesLibrary reports whether cuBLAS does the device's work. Tests with a stand-in for cuBLAS replace it.
var usesLibrary = func(dev *driver.Device) bool { return dev.Kind() == driver.KindCUDA }

func (r *request) enqueue(s *core.Stream) error {
	s, err := core.Begin(s, r.C.Use(core.Write), r.A.Use(core.Read), r.B.Use(core.Read))
	if err != nil {
		return err
	}
	defer s.End()
	o := &r.options
	r.A.Trans, r.B.Trans, r.Alpha, r.Beta, r.TF32 = o.has(transA), o.has(transB), o.alpha, o.beta, o.has(tf32)
	if err := cmp.Or(r.typeErr, r.layoutErr); err != nil {
		return err
	}
	p := &r.Product
	if err := cmp.Or(checkShapes(p), checkScale(p)); err != nil || p.C.Mem.Size() == 0 {
		return err
	}
	r.normalize()
	if err := checkMemory(p); err != nil {
		return err
	}
	if usesLibrary((*driver.Device)(s.Device())) {
		err = native.Gemm(s, p)
	} else {
		err = host.Enqueue(s, *p)
	}
	if err == nil && p.Beta == 0 {
		noteOverwritten(s, &p.C)
	}
	return err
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
			if x.Type == product.Int8 {
				x.Stride += -x.Rows & (int8Alignment - 1)
			}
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
