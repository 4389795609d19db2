// Package cu is the raw CUDA driver API of CUDA 13.0, loaded at run time without cgo.
//
// Most programs want package driver instead. Nothing here is checked, and the
// current context belongs to the thread: hold [runtime.LockOSThread] from setting
// it to the last call that needs it. Call [Load] first, then [Init].
//
// # Names
//
// A function is named after its exported symbol, not after the macro that cuda.h
// puts in front of it, so its meaning never changes: cuMemAlloc_v2 is [MemAllocV2].
// Older versions of a function are here too, for older drivers; [Since] and [Has]
// tell them apart. The 32-bit originals and the per-thread-stream variants are not.
//
// Types and constants lose their prefix: CUstream is [Stream], CU_STREAM_NON_BLOCKING
// is [StreamNonBlocking], and CUDA_ERROR_NOT_READY is [ErrorNotReady]. Each
// declaration gives its C name, under which NVIDIA documents it.
//
// # Types
//
//   - int is int32, unsigned is uint32, size_t is uint64, and a string is a *byte with a final NUL.
//   - Handles and callbacks are distinct uintptr types.
//   - void* is [unsafe.Pointer], or uintptr where it may hold an integer: user data,
//     option values and a launch's extra.
//   - A union is a struct with one method for each member, which returns a pointer to it.
//   - Go aligns nothing to more than 8 bytes, but the driver wants 64 for a [TensorMap].
//     Allocate one on its own, with new.
//
// # Memory
//
// What a pointer argument points to is kept alive during the call, and is moved to
// the heap: reuse it, and a call allocates nothing. The few functions that take a
// float or an IPC handle by value do allocate.
//
// The garbage collector does not see an address in a uintptr or a union, nor one
// that the driver keeps after a call. Hold such memory with a [runtime.Pinner].
package cu

//go:generate go run ../../internal/cmd/cugen ../../tools/toolkit.sh 13.0
