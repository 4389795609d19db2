package core

import (
	"slices"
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
	undefined := undefinedSymbols(images)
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

// undefinedSymbols lists what PTX images declare and do not define. The driver itself defines a few, such as vprintf.
func undefinedSymbols(images []backend.Image) []string {
	var declared []string
	defined := map[string]bool{}
	note := func(name string, isDefinition bool) {
		if isDefinition {
			defined[name] = true
		} else {
			declared = append(declared, name)
		}
	}
	for _, image := range images {
		module, err := syntax.Skim(image.Data)
		if err != nil {
			return nil
		}
		for _, f := range module.Functions {
			note(f.Name, f.Body != nil)
		}
		for _, v := range module.Variables {
			note(v.Name, v.Linkage != syntax.Extern || v.Space == "shared") // where extern means dynamic
		}
	}
	slices.Sort(declared)
	return slices.DeleteFunc(slices.Compact(declared), func(name string) bool { return defined[name] })
}
