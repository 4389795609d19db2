package cublas

import (
	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// GemmBatched is [Gemm] for each matrix of c, in one call. The arrays have three axes and one order.
//
// The batch axis is the slowest, unless [BatchAxis] names another. The other two are a matrix's rows and columns,
// as the array indexes them: row-major arrays multiply as in NumPy. If a or b has a batch of one, that is repeated.
func GemmBatched[C, T any](s *driver.Stream, c views.Array[C], a, b views.Array[T], opts ...Option) error {
	var r request
	r.setOptions(opts)
	setTypes[C, T](&r)
	err := r.openArrays(core.Peek(&c), core.Peek(&a), core.Peek(&b))
	if !r.A.Type.MultipliesInto(r.C.Type) {
		err = errTypes[C, T]()
	}
	return core.Result((*core.Stream)(s), "cublas.GemmBatched", r.enqueue(s, err))
}

const rank = 3

func (r *request) openArrays(c, a, b *core.Array) error {
	r.C.Mem, r.A.Mem, r.B.Mem, r.rowMajor = c.Mem, a.Mem, b.Mem, !c.ColMajor
	axis := c.Axis(rank - 1)
	if r.hasBatchAxis {
		axis = r.batchAxis
	}
	switch {
	case c.Rank != rank || a.Rank != rank || b.Rank != rank:
		return errs.New(ErrShape, "c is %s, a is %s and b is %s, but each needs %d axes", shapeOf(c), shapeOf(a), shapeOf(b), rank)
	case a.ColMajor != c.ColMajor || b.ColMajor != c.ColMajor:
		return errs.New(ErrShape, "c is %v, a is %v and b is %v, but they need one order", orderOf(c), orderOf(a), orderOf(b))
	case axis < 0 || axis >= rank:
		return errs.New(ErrShape, "the batch axis is %d, want 0 to %d", axis, rank-1)
	case axis == c.Axis(0):
		return errs.New(ErrShape, "the batch axis is %d, the fastest of %v arrays, but cuBLAS needs contiguous rows or columns; ops.Permute can move it",
			axis, orderOf(c))
	}
	openArray(&r.C, c, axis)
	openArray(&r.A, a, axis)
	openArray(&r.B, b, axis)
	return nil
}

func openArray(x *product.Operand, a *core.Array, batch int) {
	fastest := a.Axis(0)
	other := 0 + 1 + 2 - batch - fastest
	x.Rows, x.Cols, x.Stride = a.Dims[min(fastest, other)], a.Dims[max(fastest, other)], a.Strides[other]
	x.Batch, x.BatchStride = a.Dims[batch], a.Strides[batch]
}

func shapeOf(a *core.Array) string {
	if a.Rank == 0 && a.Mem.Alloc() == nil {
		return "the zero Array"
	}
	return core.Shape(a.Dims[:a.Rank]...)
}

func orderOf(a *core.Array) views.Order {
	if a.ColMajor {
		return views.ColMajor
	}
	return views.RowMajor
}
