// Package host multiplies matrices with gonum, on the CPU and on emulated GPUs.
package host

import (
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/core"
)

// Enqueue gives s a product whose shapes have been checked, and whose C is not empty.
func Enqueue(s *core.Stream, p product.Product) error {
	s, err := core.Begin(s, p.C.Use(core.Write), p.A.Use(core.Read), p.B.Use(core.Read)) // checks a and b even if they are not read
	if err != nil {
		return err
	}
	defer s.End()
	var uses core.ForeignUses
	add := func(x *product.Operand, access core.Access) {
		run, columns, matrices := x.Bytes()
		uses.Add(x.Use(access), run, columns, matrices)
	}
	add(&p.C, core.Write)
	if p.K > 0 {
		add(&p.A, core.Read)
		add(&p.B, core.Read)
	}
	if p.Beta != 0 {
		add(&p.C, core.Read)
	}
	return core.RunInPlaceOfLibrary(s, "a matrix product", func(mem [][]byte) {
		var m memory
		if m.c = mem[0]; p.K > 0 {
			m.a, m.b = mem[1], mem[2]
		}
		multiply(&p, m)
	}, uses)
}

// memory is the bytes of a product's operands.
type memory struct{ c, a, b []byte }

func multiply(p *product.Product, m memory) {
	var blas gonum.Implementation
	alpha, beta := float32(real(p.Alpha)), float32(real(p.Beta))
	switch p.A.Type {
	case product.Float32:
		sameType(blas.Sgemm, alpha, beta).multiply(p, m)
	case product.Float64:
		sameType(blas.Dgemm, real(p.Alpha), real(p.Beta)).multiply(p, m)
	case product.Complex64:
		sameType(blas.Cgemm, complex64(p.Alpha), complex64(p.Beta)).multiply(p, m)
	case product.Complex128:
		sameType(blas.Zgemm, p.Alpha, p.Beta).multiply(p, m)
	case product.Float16:
		if p.C.Type == product.Float32 {
			arithmetic[float32, half.Float16, float32]{widenFloat16, blas.Sgemm, scaleAndAdd(alpha, beta)}.multiply(p, m)
			break
		}
		arithmetic[half.Float16, half.Float16, float32]{widenFloat16, blas.Sgemm, scaleAndRound(alpha, beta, half.ToFloat16)}.multiply(p, m)
	case product.BFloat16:
		if p.C.Type == product.Float32 {
			arithmetic[float32, half.BFloat16, float32]{widenBFloat16, blas.Sgemm, scaleAndAdd(alpha, beta)}.multiply(p, m)
			break
		}
		arithmetic[half.BFloat16, half.BFloat16, float32]{widenBFloat16, blas.Sgemm, scaleAndRound(alpha, beta, half.ToBFloat16)}.multiply(p, m)
	default:
		// A sum of fewer than 2^31 products of int8 is exact in a float64.
		arithmetic[int32, int8, float64]{widenInt8, blas.Dgemm, scaleAndWrap(int32(real(p.Alpha)), int32(real(p.Beta)))}.multiply(p, m)
	}
}
