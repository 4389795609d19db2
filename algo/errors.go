package algo

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// The kinds of error, for use with errors.Is, besides those of packages driver and devmem.
var (
	// ErrShape means that the shapes or lengths do not suit the call. It is also ops.ErrShape.
	ErrShape = errs.Shape
	// ErrOverlap means that an output shares an element with another argument. It is also devmem.ErrOverlap.
	ErrOverlap = errs.Overlap
)

func badShape(format string, args ...any) error { return errs.New(ErrShape, format, args...) }

func stream(s *driver.Stream) *core.Stream { return (*core.Stream)(s) }

// result is how a call on s returns err.
func result(s *driver.Stream, call string, err error) error { return core.Result(stream(s), call, err) }
