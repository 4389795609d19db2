// Package gpu is what kernels written in Go import: threads, barriers, warp operations, atomics, views and
// float32 mathematics. The goptx command compiles such kernels to PTX, and writes their launchers.
// On the CPU they run as the Go that they are.
//
// # Rules
//
// A warp is 32 threads that are neighbours in their block, counting along X first.
//
// Every thread of a block must reach the same [Thread.Sync], and every lane of a warp the same warp operation,
// unless it has ended: threads that returned or panicked are not waited for.
//
// A view is a small value that copies no data. Matrices are column-major and ranges half-open, as in package
// views. A vector is a slice. An index out of range panics, unless the kernel is unchecked.
package gpu
