package cu

import (
	"errors"
	"strconv"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// The results of calls that never reached the driver. CUDA's own are not negative.
const (
	// ErrorNotLoaded means that [Load] has not been called, or has failed.
	ErrorNotLoaded Result = -1
	// ErrorMissingSymbol means that the driver is too old for the function; see [Since].
	ErrorMissingSymbol Result = -2
)

// String returns the name of r in C, such as "CUDA_ERROR_OUT_OF_MEMORY". It needs no driver.
func (r Result) String() string {
	switch name := r.name(); {
	case name != "":
		return name
	case r == ErrorNotLoaded:
		return "PURECUDA_ERROR_NOT_LOADED"
	case r == ErrorMissingSymbol:
		return "PURECUDA_ERROR_MISSING_SYMBOL"
	}
	return "CUresult(" + strconv.Itoa(int(r)) + ")"
}

func toResult(r uintptr, err error) Result {
	switch {
	case err == nil:
		return Result(r)
	case errors.Is(err, dl.ErrMissingSymbol):
		return ErrorMissingSymbol
	}
	return ErrorNotLoaded
}
