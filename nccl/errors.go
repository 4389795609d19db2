package nccl

import (
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/link"
	"github.com/purecuda/purecuda/nccl/internal/native"
)

// The kinds of error, for use with errors.Is, besides those of packages driver, devmem and ops.
var (
	// ErrNotFound means that NCCL is not installed, or that the program was built without CUDA support.
	ErrNotFound = link.ErrNotFound
	// ErrAborted means that the communicator has failed for good. The error wraps the cause, such as a context's.
	ErrAborted = link.ErrAborted
	// ErrMismatch means that emulated ranks disagree on a call or its arguments, or wait for what cannot come.
	ErrMismatch = link.ErrMismatch
)

// Error is a failure that NCCL reported, for use with errors.As. Its fields are:
//
//	Call   string // the function that failed, such as "ncclAllReduce"
//	Code   int    // the ncclResult_t
//	Name   string // the name of Code, such as "ncclRemoteError"
//	Detail string // NCCL's description, and its last warning
type Error = native.Error

var (
	errNilContext = errs.New(errs.Argument, "the context is nil")
	errNilComm    = errs.New(errs.Argument, "the communicator is nil or was not made by Join, JoinAll or Split")
)
