package host

import (
	"gonum.org/v1/gonum/blas"

	"github.com/purecuda/purecuda/half"
)

// A number is a type that gonum multiplies.
type number interface {
	float32 | float64 | complex64 | complex128
}

// gemmFunc is gonum's product of row-major matrices.
type gemmFunc[S number] func(transA, transB blas.Transpose, m, n, k int, alpha S, a []S, lda int, b []S, ldb int, beta S, c []S, ldc int)

// An arithmetic multiplies matrices of T into one of C, with sums of type S.
type arithmetic[C, T any, S number] struct {
	widen func(dst []S, src []T)
	gemm  gemmFunc[S]
	store func(c []C, sums []S) // c = alpha·sums + beta·c
}

func sameType[S number](gemm gemmFunc[S], alpha, beta S) arithmetic[S, S, S] {
	return arithmetic[S, S, S]{func(dst, src []S) { copy(dst, src) }, gemm, scaleAndAdd(alpha, beta)}
}

func widenFloat16(dst []float32, src []half.Float16) {
	for i, v := range src {
		dst[i] = v.Float32()
	}
}

func widenBFloat16(dst []float32, src []half.BFloat16) {
	for i, v := range src {
		dst[i] = v.Float32()
	}
}

func widenInt8(dst []float64, src []int8) {
	for i, v := range src {
		dst[i] = float64(v)
	}
}

func scaleAndAdd[S number](alpha, beta S) func(c, sums []S) {
	return func(c, sums []S) {
		for i, sum := range sums {
			if sum *= alpha; beta != 0 { // c may hold a NaN, which 0 does not cancel
				sum += beta * c[i]
			}
			c[i] = sum
		}
	}
}

func scaleAndRound[H interface{ Float32() float32 }](alpha, beta float32, round func(float32) H) func(c []H, sums []float32) {
	return func(c []H, sums []float32) {
		for i, sum := range sums {
			if sum *= alpha; beta != 0 {
				sum += beta * c[i].Float32()
			}
			c[i] = round(sum)
		}
	}
}

func scaleAndWrap(alpha, beta int32) func(c []int32, sums []float64) {
	return func(c []int32, sums []float64) {
		for i, sum := range sums {
			c[i] = alpha*int32(int64(sum)) + beta*c[i]
		}
	}
}
