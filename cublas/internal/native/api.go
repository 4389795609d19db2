package native

import (
	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

// This file is the part of cublas_api.h and library_types.h that the package uses.

var (
	procCreate               = dl.Proc{Lib: &library, Name: "cublasCreate_v2"}
	procGemmEx               = dl.Proc{Lib: &library, Name: "cublasGemmEx"}
	procGemmStridedBatchedEx = dl.Proc{Lib: &library, Name: "cublasGemmStridedBatchedEx"}
	procGetProperty          = dl.Proc{Lib: &library, Name: "cublasGetProperty"}
	procSetAtomicsMode       = dl.Proc{Lib: &library, Name: "cublasSetAtomicsMode"}
	procSetMathMode          = dl.Proc{Lib: &library, Name: "cublasSetMathMode"}
	procSetPointerMode       = dl.Proc{Lib: &library, Name: "cublasSetPointerMode_v2"}
	procSetSmCountTarget     = dl.Proc{Lib: &library, Name: "cublasSetSmCountTarget"}
	procSetStream            = dl.Proc{Lib: &library, Name: "cublasSetStream_v2"}
	procSetWorkspace         = dl.Proc{Lib: &library, Name: "cublasSetWorkspace_v2"}
)

const (
	majorVersion, minorVersion, patchLevel = 0, 1, 2 // libraryPropertyType

	opN, opT = 0, 1 // cublasOperation_t

	pointerModeHost   = 0
	atomicsNotAllowed = 0
	defaultMath       = 0
	// disallowReducedPrecisionReduction is the math mode in which partial sums are not rounded to a half type.
	disallowReducedPrecisionReduction = 16

	compute32F, compute32FFastTF32, compute64F, compute32I = 68, 77, 70, 72 // cublasComputeType_t

	gemmDefault = ^uintptr(0) // the cublasGemmAlgo_t -1
)

// dataTypes has the cudaDataType of each type.
var dataTypes = [...]uintptr{
	product.Float32: 0, product.Float64: 1, product.Float16: 2, product.Int8: 3,
	product.Complex64: 4, product.Complex128: 5, product.Int32: 10, product.BFloat16: 14,
}

// The values of cublasStatus_t that have a meaning here.
const (
	success        = 0
	notInitialized = 1
	allocFailed    = 3
	invalidValue   = 7
	archMismatch   = 8
	notSupported   = 15
)

var statusNames = map[int]string{
	success: "SUCCESS", notInitialized: "NOT_INITIALIZED", allocFailed: "ALLOC_FAILED", invalidValue: "INVALID_VALUE", archMismatch: "ARCH_MISMATCH",
	11: "MAPPING_ERROR", 13: "EXECUTION_FAILED", 14: "INTERNAL_ERROR", notSupported: "NOT_SUPPORTED", 16: "LICENSE_ERROR",
}
