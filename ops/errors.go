package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// The kinds of error, for use with errors.Is, besides those of packages driver and devmem.
var (
	// ErrShape means that the shapes, or a step, height, domain or axis, do not suit the operation.
	ErrShape = errs.Shape
	// ErrOverlap means that dst shares an element with an input. It is also devmem.ErrOverlap.
	ErrOverlap = errs.Overlap
)

func badShape(format string, args ...any) error { return errs.New(ErrShape, format, args...) }

// result is how a call on s returns err.
func result(s *driver.Stream, call string, err error) error {
	return core.Result((*core.Stream)(s), call, err)
}
