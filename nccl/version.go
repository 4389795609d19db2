package nccl

import (
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/native"
)

// Version returns the version of NCCL, such as 2, 28 and 9, loading it if need be.
func Version() (major, minor, patch int, err error) {
	v, err := native.Load()
	major, minor, patch = v.Parts()
	return major, minor, patch, errs.In("nccl.Version", err)
}
