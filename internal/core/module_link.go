package core

import (
	"strings"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// checkLinked refuses a module from which the linker has left out a kernel. Once driver 580 has been given
// malformed PTX, it may do that to a kernel that uses an undefined symbol, and report no error.
func (m *Module) checkLinked(d *Device, handle backend.Module, images []backend.Image) error {
	if len(images) == 1 || !m.complete {
		return nil
	}
	modules := make([]*syntax.Module, len(images))
	for i, image := range images {
		modules[i], _ = syntax.Skim(image.Data) // the outline is complete only if each has been read so
	}
	undefined := syntax.Undefined(modules...)
	if len(undefined) == 0 {
		return nil
	}
	for _, k := range m.outline.Kernels {
		if _, _, err := d.be.Function(handle, k.Name); isNotFound(err) {
			return errs.New(errs.Argument, "kernel %s could not be linked: no image defines %s", k.Name, strings.Join(undefined, ", "))
		}
	}
	return nil
}
