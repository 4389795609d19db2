// Package errs holds the error values that the public packages export, and builds errors that match them.
package errs

import (
	"errors"
	"fmt"
)

// The kinds of error. The packages that export them say what each means.
//
//nolint:revive,staticcheck // the package's name stands for the prefix Err
var (
	NoDriver    = errors.New("no CUDA driver")
	NoDevice    = errors.New("no such device")
	OutOfMemory = errors.New("out of memory")
	WrongDevice = errors.New("wrong device")
	Argument    = errors.New("invalid argument")
	Closed      = errors.New("closed")
	Unsupported = errors.New("not supported")
	Fault       = errors.New("device fault")
	Panic       = errors.New("panic")
	Range       = errors.New("out of range")
	Freed       = errors.New("memory was freed")
	ReadOnly    = errors.New("memory is read-only")
	ElemType    = errors.New("unsuitable element type")
	Overlap     = errors.New("dst and src overlap")
	Shape       = errors.New("shapes do not fit")
)

// New returns an error that matches kind and whose message is the formatted text alone.
// The format may wrap a cause with %w.
func New(kind error, format string, args ...any) error {
	return &kinded{kind, fmt.Errorf(format, args...)}
}

type kinded struct{ kind, text error }

func (e *kinded) Error() string   { return e.text.Error() }
func (e *kinded) Unwrap() []error { return []error{e.kind, e.text} }

// In puts where, the name of a call or an argument, before err's message. It returns nil for nil.
// Unlike fmt.Errorf, it passes %+v on to err.
func In(where string, err error) error {
	if err == nil {
		return nil
	}
	return &placed{where, err}
}

type placed struct {
	where string
	err   error
}

func (e *placed) Error() string { return e.where + ": " + e.err.Error() }
func (e *placed) Unwrap() error { return e.err }

func (e *placed) Format(f fmt.State, verb rune) {
	if verb == 'v' && f.Flag('+') {
		fmt.Fprintf(f, "%s: %+v", e.where, e.err)
		return
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), e.Error())
}

// Bytes formats a size for a message: exactly, and in a readable unit where that helps.
func Bytes(n int) string {
	if n < 1<<20 {
		return fmt.Sprintf("%d bytes", n)
	}
	if n < 1<<30 {
		return fmt.Sprintf("%d bytes (%.1f MiB)", n, float64(n)/(1<<20))
	}
	return fmt.Sprintf("%d bytes (%.1f GiB)", n, float64(n)/(1<<30))
}
