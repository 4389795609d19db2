package cuda

import (
	"fmt"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

// check turns the result of the symbol call into an error.
func check(call string, r cu.Result) error {
	if r == cu.Success {
		return nil
	}
	return newError(call, r)
}

func (d *device) check(call string, r cu.Result) error {
	if r == cu.Success {
		return nil
	}
	return d.sticky.Explain(newError(call, r))
}

func newError(call string, r cu.Result) *backend.Error {
	if r == cu.ErrorMissingSymbol {
		var have int32
		cu.DriverGetVersion(&have)
		e := newError(call, cu.ErrorNotSupported)
		e.Detail = fmt.Sprintf("it needs a driver for CUDA %s or later, and this one is for %s", version(cu.Since(call)), version(int(have)))
		return e
	}
	var text *byte
	cu.GetErrorString(r, &text)
	return &backend.Error{Call: call, Code: int(r), Name: r.String(), Detail: dl.GoString(text)}
}

func version(v int) string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }
