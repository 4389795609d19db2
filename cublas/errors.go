package cublas

import (
	"github.com/purecuda/purecuda/cublas/internal/native"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// The kinds of error, for use with errors.Is, besides those of packages driver and devmem.
var (
	// ErrNotFound means that cuBLAS is not installed, or that the program was built without CUDA support.
	ErrNotFound = native.ErrNotFound
	// ErrShape means that the shapes, the orders or the batch axis do not fit. It is also ops.ErrShape.
	ErrShape = errs.Shape
)

// Error is a failure that cuBLAS reported, for use with errors.As. Its fields are:
//
//	Call string // the function that failed, such as "cublasGemmEx"
//	Code int    // the cublasStatus_t
//	Name string // the name of Code, such as "CUBLAS_STATUS_NOT_SUPPORTED"
//
// Where the code says so, it matches driver.ErrOutOfMemory, ErrArgument or ErrUnsupported.
type Error = native.Error
