// Package abi is what the code that goptx writes calls. It is not for use by hand: it trusts its caller to pass
// the arguments that the PTX takes, with the types that the kernel's function has.
//
// A launcher begins a [Launch], gives it each argument in order, and runs it. On a GPU, real or emulated, that
// launches the PTX. On the CPU it calls a generated function, which fetches the arguments from a [Call]
// and calls the kernel's own.
package abi

import "unsafe"

// Kernels are compiled with a 64-bit int, so the host must lay out their data in the same way.
const _ = unsafe.Sizeof(0) - 8
