package driver

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// The kinds of error, for use with errors.Is.
var (
	// ErrNoDriver means that no CUDA driver is installed, or that this build cannot load one.
	// A driver that is there but broken gives another error.
	ErrNoDriver = errs.NoDriver
	// ErrNoDevice means that the driver works but has no such GPU.
	ErrNoDevice = errs.NoDevice
	// ErrOutOfMemory means that an allocation failed even after a garbage collection. The device stays usable.
	ErrOutOfMemory = errs.OutOfMemory
	// ErrWrongDevice means that memory, a kernel or a graph belongs to another device than the stream.
	ErrWrongDevice = errs.WrongDevice
	// ErrArgument means that an argument of the call, or of the kernel, is not valid.
	ErrArgument = errs.Argument
	// ErrClosed means that a stream, event, module, graph or pool was used after Close.
	ErrClosed = errs.Closed
	// ErrUnsupported means that the device or its driver lacks the feature, or that a graph cannot record the call.
	ErrUnsupported = errs.Unsupported
	// ErrFault means that work on the device went wrong, as at an illegal address.
	// On a GPU, real or emulated, it is sticky: every later call fails too.
	// On the CPU it is returned once, by the next wait for that stream.
	ErrFault = errs.Fault
	// ErrPanic means that a kernel in Go, or a host function, panicked. What it was to write is undefined,
	// but the device stays usable and later work runs. The stream's next Sync returns it, and so do downloads on that
	// stream before then. Once a download has returned it, the next launch of a kernel in Go there clears it.
	ErrPanic = errs.Panic
)

// Error is a failure that a device's driver reported, for use with errors.As. Its fields are:
//
//	Call   string // the driver function that failed, such as "cuLaunchKernel"; empty on the CPU and the emulator
//	Code   int    // the CUresult
//	Name   string // the name of Code, such as "CUDA_ERROR_OUT_OF_MEMORY"
//	Detail string // the cause and the remedy, as far as they are known
//	Log    string // the log of the JIT compiler or linker
//
// Its message is one line. Format it, or an error of purecuda that wraps it, with %+v to get all of the log.
type Error = backend.Error
