// Package product describes a batch of matrix products, for cuBLAS and for the Go code that takes its place.
package product

import "github.com/purecuda/purecuda/internal/core"

// A Product is C = Alpha·op(A)·op(B) + Beta·C, for each matrix of C. op transposes an operand that has Trans set.
// If K is 0, A and B are not read. If Beta is 0, C is not.
type Product struct {
	C, A, B     Operand
	K           int // the columns of op(A), and the rows of op(B)
	Alpha, Beta complex128
	TF32        bool
}

// An Operand is a batch of column-major matrices. Element (i, j) of matrix n is at i + j*Stride + n*BatchStride.
type Operand struct {
	Name        string
	Mem         core.Window
	Type        Type
	Trans       bool
	Rows, Cols  int // as it is stored
	Stride      int
	Batch       int // 1, or that of C
	BatchStride int // 0 if Batch is 1
}

// Dims returns the rows and columns of op(x).
func (x *Operand) Dims() (rows, cols int) {
	if x.Trans {
		return x.Cols, x.Rows
	}
	return x.Rows, x.Cols
}

// Use returns the memory, for a call to hold.
func (x *Operand) Use(access core.Access) core.Use {
	return core.Use{Name: x.Name, Mem: x.Mem, Access: access}
}

// Bytes says which bytes of its memory x has: run of them, repeated at each of two levels.
func (x *Operand) Bytes() (run int, columns, matrices core.Level) {
	size := x.Type.Size()
	return x.Rows * size, core.Level{Count: x.Cols, Stride: x.Stride * size}, core.Level{Count: x.Batch, Stride: x.BatchStride * size}
}
