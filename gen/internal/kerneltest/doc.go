// Package kerneltest runs gen's output, and the device header, on every device.
// The output is committed, so the tests need Go alone.
package kerneltest

//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh layout.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -type Fp=Element -type Ticks=time.Duration params.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh views.cu bounds.cu grid.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -type felt=Felt typedefs.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -half aligned.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh horner.cu evaluate.cu coefficients.cu -- -rdc=true
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -prefix Checked -o checked peek.cu -- -lineinfo
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -prefix Unchecked -o unchecked -D PURECUDA_NO_BOUNDS_CHECKS peek.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -arch sm_90 cluster.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -ptx-only bare.cu
//go:generate go run ../.. -preload bare.ptx
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -ptx-only -o testdata testdata/refused.cu
//go:generate go run ../.. -nvcc ../../../tools/nvcc.sh -ptx-only -o testdata testdata/caller.cu testdata/formula.cu -- -rdc=true

// Element stands in for params.cu's Fp, as a field library's own type would.
type Element [2]uint64

// Felt stands in for typedefs.cu's felt.
type Felt uint32
