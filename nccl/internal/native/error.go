package native

import (
	"errors"
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// A result is an ncclResult_t.
type result int32

const (
	success    result = 0
	inProgress result = 7
)

var resultNames = [...]string{
	"ncclSuccess", "ncclUnhandledCudaError", "ncclSystemError", "ncclInternalError", "ncclInvalidArgument",
	"ncclInvalidUsage", "ncclRemoteError", "ncclInProgress", "ncclTimeout",
}

// An Error is a failure that NCCL reported. Package nccl documents the fields.
type Error struct {
	Call   string
	Code   int
	Name   string
	Detail string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s (%d): %s", e.Call, e.Name, e.Code, e.Detail)
}

// errInProgress says that a communicator that does not block is still at work.
var errInProgress = errors.New("NCCL left a call in progress; unset $NCCL_COMM_BLOCKING")

// err returns the result of the named call as an error.
func (r result) err(call string) error {
	switch r {
	case success:
		return nil
	case inProgress:
		return errInProgress
	}
	e := &Error{Call: call, Code: int(r), Name: "ncclResult_t", Detail: text(procGetErrorString.Call3(uintptr(r), 0, 0))}
	if r > 0 && int(r) < len(resultNames) {
		e.Name = resultNames[r]
	}
	if last := text(procGetLastError.Call3(0, 0, 0)); last != "" {
		e.Detail += "; NCCL's last warning: " + last
	}
	return e
}

// text returns the string that a call gave, on one line.
func text(addr uintptr, _ error) string { return strings.Join(strings.Fields(dl.StringAt(addr)), " ") }

// check turns what a call of p returned into an error. The caller makes the call, since only its
// argument list may hold pointers.
func check(p *dl.Proc) func(uintptr, error) error {
	return func(r uintptr, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		return result(r).err(p.Name)
	}
}
