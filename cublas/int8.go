package cublas

import (
	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// cuBLAS reliably takes int8 in one layout only: both operands contiguous along k, in aligned groups of four.
// Others it refuses at some sizes, by no rule that it states. So an operand in any other layout is copied into that one.
const int8Group = 4

// multiplyInt8 is multiply with those copies.
func multiplyInt8(s *core.Stream, p product.Product) error {
	packA, packB := !p.A.Trans || !isGrouped(&p.A), p.B.Trans || !isGrouped(&p.B)
	if p.K == 0 || !packA && !packB || s.Device().RunsGo() {
		return multiply(s, &p)
	}
	s, err := core.Begin(s, p.C.Use(core.Write), p.A.Use(core.Read), p.B.Use(core.Read))
	if err != nil {
		return err
	}
	defer s.End()
	if packA {
		copied, err := pack((*driver.Stream)(s), &p.A, p.A.Trans)
		if err != nil {
			return err
		}
		defer copied.Free()
	}
	if packB {
		copied, err := pack((*driver.Stream)(s), &p.B, !p.B.Trans)
		if err != nil {
			return err
		}
		defer copied.Free()
	}
	p.A.Trans, p.B.Trans, p.K = true, false, p.A.Rows
	if err := checkLayout(&p.A); err != nil { // k has grown
		return err
	}
	return multiply(s, &p)
}

func isGrouped(x *product.Operand) bool {
	return (x.Rows|x.Stride|x.BatchStride)%int8Group == 0 && x.Mem.Addr()%int8Group == 0
}

// pack replaces x by a copy whose columns lie along k, padded with zeros to whole groups. kIsRows says that x's do so too.
func pack(s *driver.Stream, x *product.Operand, kIsRows bool) (*devmem.Buffer[int8], error) {
	src := core.Array{Mem: x.Mem, Elem: 1, Rank: 3, ColMajor: true}
	rows, cols, batch := 0, 1, 2
	if x.Batch > 1 && x.BatchStride < x.Stride { // an array has its axes in the order of their strides
		cols, batch = 2, 1
	}
	src.Dims[rows], src.Dims[cols], src.Dims[batch] = x.Rows, x.Cols, x.Batch
	src.Strides[rows], src.Strides[cols], src.Strides[batch] = 1, x.Stride, x.BatchStride
	if x.Batch == 1 {
		src.Strides[batch] = x.Cols * x.Stride
	}
	k, other := rows, cols
	if !kIsRows {
		k, other = cols, rows
	}
	depth, width := intmath.RoundUp(src.Dims[k], int8Group), src.Dims[other]
	dst, buffer, err := views.AllocArray[int8](s, views.ColMajor, depth, width, x.Batch)
	if err != nil {
		return nil, err
	}
	if err := ops.Permute(s, dst.Range(0, 0, src.Dims[k]), core.Seal[views.Array[int8]](src), k, other, batch); err != nil {
		_ = buffer.Free() // err says more
		return nil, err
	}
	x.Mem, x.Rows, x.Cols, x.Stride = core.Open(dst).Mem, depth, width, depth
	if x.Batch > 1 {
		x.BatchStride = depth * width
	}
	return buffer, nil
}
