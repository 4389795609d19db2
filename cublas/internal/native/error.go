package native

import (
	"cmp"
	"fmt"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

// An Error is a failure that cuBLAS reported. Package cublas documents the fields.
type Error struct {
	Call string
	Code int
	Name string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s (%d)", e.Call, e.Name, e.Code) }

// Is matches the kind of error that the code stands for.
func (e *Error) Is(target error) bool {
	switch e.Code {
	case allocFailed:
		return target == errs.OutOfMemory
	case invalidValue:
		return target == errs.Argument
	case archMismatch, notSupported:
		return target == errs.Unsupported
	}
	return false
}

// check turns what a call of p returned into an error. The caller makes the call, since only its
// argument list may hold pointers.
func check(p *dl.Proc) func(uintptr, error) error {
	return func(status uintptr, err error) error {
		if err == nil && int32(status) == success {
			return nil
		}
		return failure(p.Name, int(int32(status)), err)
	}
}

func failure(call string, status int, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", call, err)
	}
	return &Error{Call: call, Code: status, Name: "CUBLAS_STATUS_" + cmp.Or(statusNames[status], "UNKNOWN")}
}
