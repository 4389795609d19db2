package cublas

import (
	"math"
	"math/cmplx"

	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/overlap"
)

// The limits of cuBLAS hold on every device, so that a program that passes its tests without a GPU also runs on one.

func typeOf[T any]() product.Type {
	switch any((*T)(nil)).(type) {
	case *float32:
		return product.Float32
	case *float64:
		return product.Float64
	case *complex64:
		return product.Complex64
	case *complex128:
		return product.Complex128
	case *half.Float16:
		return product.Float16
	case *half.BFloat16:
		return product.BFloat16
	case *int8:
		return product.Int8
	case *int32:
		return product.Int32
	}
	return 0
}

func errTypes[C, T any]() error {
	return errs.New(errs.ElemType, "cuBLAS cannot multiply %s into %s; it takes float32, float64, complex64 and complex128 into themselves, "+
		"half.Float16 and half.BFloat16 into themselves or float32, and int8 into int32", elem.Name[T](), elem.Name[C]())
}

func checkShapes(p *product.Product) error {
	a, b, c := &p.A, &p.B, &p.C
	m, k := a.Dims()
	rows, n := b.Dims()
	switch {
	case k != rows:
		return errs.New(ErrShape, "%s and %s, but the %d columns of the one must match the %d rows of the other", describe(a), describe(b), k, rows)
	case c.Rows != m || c.Cols != n:
		return errs.New(ErrShape, "%s, want %s: %s and %s", describe(c), core.Shape(m, n), describe(a), describe(b))
	case a.Batch != 1 && a.Batch != c.Batch, b.Batch != 1 && b.Batch != c.Batch:
		return errs.New(ErrShape, "c has %d matrices, so a and b need as many or one, but they have %d and %d", c.Batch, a.Batch, b.Batch)
	}
	return nil
}

func describe(x *product.Operand) string {
	if x.Trans {
		return "the transpose of " + x.Name + " is " + core.Shape(x.Cols, x.Rows)
	}
	return x.Name + " is " + core.Shape(x.Rows, x.Cols)
}

func checkScale(p *product.Product) error {
	for i, v := range [...]complex128{p.Alpha, p.Beta} {
		name := [...]string{"alpha", "beta"}[i]
		switch sums, x := p.A.Type.Sums(), real(v); {
		case imag(v) != 0 && sums != product.Complex64 && sums != product.Complex128:
			return errs.New(errs.Argument, "%s is %v, but the matrices are real", name, v)
		case sums == product.Int32 && (x != math.Trunc(x) || x < math.MinInt32 || x > math.MaxInt32):
			return errs.New(errs.Argument, "%s is %v, but for matrices of int8 it must be an int32", name, x)
		case (sums == product.Float32 || sums == product.Complex64) && !cmplx.IsInf(v) && max(math.Abs(x), math.Abs(imag(v))) > math.MaxFloat32:
			return errs.New(errs.Argument, "%s has a magnitude of %v, which overflows float32", name, cmplx.Abs(v))
		}
	}
	return nil
}

// checkMemory takes a column-major product.
func checkMemory(p *product.Product) error {
	if p.C.Mem.Size() == 0 {
		return nil
	}
	if err := checkLayout(&p.C); err != nil {
		return err
	}
	for _, x := range [...]*product.Operand{&p.A, &p.B} {
		if x.Mem.Size() == 0 {
			continue
		}
		if err := checkLayout(x); err != nil {
			return err
		}
		if p.C.Mem.Overlaps(x.Mem) && layoutOf(&p.C).Intersects(layoutOf(x)) {
			return errs.New(errs.Overlap, "c overlaps %s, which starts %+d bytes from it", x.Name, int64(x.Mem.Addr()-p.C.Mem.Addr()))
		}
	}
	return nil
}

func checkLayout(x *product.Operand) error {
	if most := max(x.Rows, x.Cols, x.Stride, x.Batch); most > math.MaxInt32 {
		return errs.New(ErrShape, "%s has a size or a stride of %d, but cuBLAS takes at most %d; multiply it in parts", x.Name, most, math.MaxInt32)
	}
	alignment := x.Type.Size() // Go aligns a complex number only as its parts
	if past := x.Mem.Addr() & uint64(alignment-1); past != 0 {
		return errs.New(errs.Argument, "%s starts %d bytes past a multiple of %d, which cuBLAS cannot take for its type", x.Name, past, alignment)
	}
	return nil
}

func layoutOf(x *product.Operand) overlap.Layout {
	run, columns, matrices := x.Bytes()
	return overlap.New(x.Mem.Addr(), run, columns, matrices)
}
