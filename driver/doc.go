// Package driver opens devices, orders work on them, and loads and launches kernels.
//
// A [Device] is an NVIDIA GPU, the CPU, or an emulated GPU. The CUDA driver is loaded at run time,
// so a program builds with CGO_ENABLED=0 and needs no toolkit.
//
// [Args], [LazyModule] and what goes with them serve the launchers that gen writes. Few programs use them directly.
//
// # Rules
//
// These hold in all of purecuda. Packages devmem, views and ops add their own.
//
// The stream comes first, then the destination, as in copy(dst, src). There is no current device.
//
// Any goroutine may call anything, and never has to lock its thread. A context that another library made
// current on the thread is current again after each call. Devices use the primary context, so they share
// memory with the other CUDA libraries in the process.
//
// Order is explicit. Work on one stream runs in order; two streams are ordered only by [Stream.Wait].
//
// Lifetime is automatic. Close and Free take effect behind all the work that uses the thing, without
// blocking, and later use is an error. The garbage collector closes what is forgotten, never what is in use.
//
// Errors, never panics, also for nil and zero values. A message names the call and the numbers, and
// matches one of the Err values with [errors.Is]. A refused call has enqueued nothing.
//
// Empty is fine: no elements, or a grid of no blocks, is no work.
//
// Sizes are int, and 64 bits wide all the way into the kernel.
package driver
