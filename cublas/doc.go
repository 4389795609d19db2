// Package cublas multiplies matrices with NVIDIA's cuBLAS, which it loads at run time, without cgo.
// On the CPU and on emulated GPUs the same calls run through gonum, and refuse the same arguments.
//
// Calls enqueue their work and return, as launches do. Any goroutine may make them on any stream, also within a graph
// or a Run, and their memory may be freed at once. Handles and workspace are managed here.
//
// These are the types, and those in which products are added up:
//
//	a and b        c                         sums
//	float32        float32                   float32
//	float64        float64                   float64
//	complex64      complex64                 complex64
//	complex128     complex128                complex128
//	half.Float16   half.Float16 or float32   float32
//	half.BFloat16  half.BFloat16 or float32  float32
//	int8           int32                     int32
//
// The order of a sum is the same each time on one device, and may differ between two.
//
// cuBLAS 12 or 13 is looked for in the CUDA toolkit, by the system's search, and in the active conda or Python
// environment. $PURECUDA_CUBLAS_LIBRARY names the file instead.
package cublas
