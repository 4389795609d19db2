package native

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A gemmCall is the arguments of cublasGemmStridedBatchedEx.
type gemmCall struct {
	alpha, beta    scalar
	a, b, c        matrixArgs
	m, n, k, batch uintptr
	compute        uintptr
}

type matrixArgs struct{ op, addr, dataType, stride, batchStride uintptr }

// A scalar is room for a number of any type.
type scalar [2]float64

func (x *scalar) set(t product.Type, v complex128) {
	switch p := unsafe.Pointer(x); t {
	case product.Float32, product.Complex64:
		*(*complex64)(p) = complex64(v)
	case product.Int32:
		*(*int32)(p) = int32(real(v))
	default:
		*(*complex128)(p) = v
	}
}

// Gemm gives s a product whose shapes have been checked, and whose C is not empty.
func Gemm(s *core.Stream, p *product.Product) error {
	var l loan
	if err := l.begin(s, p.C.Use(core.Write), p.A.Use(core.Read), p.B.Use(core.Read)); err != nil {
		return err
	}
	defer l.end()
	if l.gemm.set(p); p.C.Type != p.A.Type.Sums() {
		l.want.mathMode = disallowReducedPrecisionReduction
	}
	if err := l.call.Enter(l.runGemm); err != nil {
		return explain(s.Device(), p, err)
	}
	return nil
}

func (g *gemmCall) set(p *product.Product) {
	sums := p.A.Type.Sums()
	g.alpha.set(sums, p.Alpha)
	g.beta.set(sums, p.Beta)
	g.a.set(&p.A)
	g.b.set(&p.B)
	g.c.set(&p.C)
	g.m, g.n, g.k, g.batch = uintptr(p.C.Rows), uintptr(p.C.Cols), uintptr(p.K), uintptr(p.C.Batch)
	if p.K == 0 { // cuBLAS reads neither a nor b, but still checks them
		const stride = 4
		g.a = matrixArgs{op: opT, addr: g.c.addr, dataType: g.a.dataType, stride: stride}
		g.b = matrixArgs{op: opN, addr: g.c.addr, dataType: g.b.dataType, stride: stride}
	}
	switch {
	case sums == product.Int32:
		g.compute = compute32I
	case sums == product.Float64 || sums == product.Complex128:
		g.compute = compute64F
	case p.TF32 && sums == p.A.Type:
		g.compute = compute32FFastTF32
	default:
		g.compute = compute32F
	}
}

func (m *matrixArgs) set(x *product.Operand) {
	*m = matrixArgs{opN, uintptr(x.Mem.Addr()), dataTypes[x.Type], uintptr(x.Stride), uintptr(x.BatchStride)}
	if x.Trans {
		m.op = opT
	}
}

func (h *handle) callGemm() error {
	if err := h.prepare(); err != nil {
		return err
	}
	g := &h.gemm
	a, b, c := &g.a, &g.b, &g.c
	if g.batch == 1 {
		return check(&procGemmEx)(procGemmEx.Call24(h.raw, a.op, b.op, g.m, g.n, g.k,
			uintptr(unsafe.Pointer(&g.alpha)), a.addr, a.dataType, a.stride, b.addr, b.dataType, b.stride,
			uintptr(unsafe.Pointer(&g.beta)), c.addr, c.dataType, c.stride, g.compute, gemmDefault, 0, 0, 0, 0, 0))
	}
	return check(&procGemmStridedBatchedEx)(procGemmStridedBatchedEx.Call24(h.raw, a.op, b.op, g.m, g.n, g.k,
		uintptr(unsafe.Pointer(&g.alpha)), a.addr, a.dataType, a.stride, a.batchStride, b.addr, b.dataType, b.stride, b.batchStride,
		uintptr(unsafe.Pointer(&g.beta)), c.addr, c.dataType, c.stride, c.batchStride, g.batch, g.compute, gemmDefault, 0))
}

// explain adds to a failure of cuBLAS what that does not say: a fault of the device, or else the product.
func explain(dev *core.Device, p *product.Product, err error) error {
	if failed := (*Error)(nil); !errors.As(err, &failed) {
		return err
	}
	if fault := dev.Fault(); fault != nil {
		return fmt.Errorf("%w: %w", err, fault)
	}
	props := dev.Properties()
	return errs.In(fmt.Sprintf("m=%d n=%d k=%d, %d times, on compute capability %d.%d", p.C.Rows, p.C.Cols, p.K, p.C.Batch, props.Major, props.Minor), err)
}
