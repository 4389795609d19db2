package driver

import (
	"context"
	"slices"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A LazyModule is an image that loads itself on each device where it is used, and stays loaded.
// It is meant for package variables over embedded PTX, as in the code that gen writes.
type LazyModule core.LazyModule

// NewLazyModule returns a module for an image that [Device.LoadModule] takes. Any error shows at first use.
func NewLazyModule(image string) *LazyModule { return (*LazyModule)(core.NewLazyModule(image)) }

// NewLinkedModule is [NewLazyModule] for relocatable images that refer to each other's functions and variables.
func NewLinkedModule(image string, others ...string) *LazyModule {
	return (*LazyModule)(core.NewLazyModule(image, slices.Clone(others)...))
}

// On returns the module as loaded on dev. It cannot be closed.
func (m *LazyModule) On(dev *Device) (*Module, error) {
	loaded, err := (*core.LazyModule)(m).On(dev.core())
	return (*Module)(loaded), errs.In("LazyModule.On", err)
}

// A LazyKernel is a kernel of a [LazyModule], on whichever device it is launched.
type LazyKernel core.LazyKernel

// Kernel names one of the module's kernels. The names of its parameters, if given, appear in errors.
// Call it once for each kernel and keep the result: devices remember each one that was used.
func (m *LazyModule) Kernel(name string, params ...string) *LazyKernel {
	return (*LazyKernel)((*core.LazyModule)(m).Kernel(name, params...))
}

// On returns the kernel as loaded on dev.
func (k *LazyKernel) On(dev *Device) (*Kernel, error) {
	loaded, err := (*core.LazyKernel)(k).On(dev.core())
	return (*Kernel)(loaded), errs.In("LazyKernel.On", err)
}

// Args begins a launch on s.
func (k *LazyKernel) Args(s *Stream) Args { return Args((*core.LazyKernel)(k).Args(s.core())) }

// Preload loads the modules on the device, with all their kernels, and compiles several at once.
//
// A GPU's driver holds up all streams while it loads a kernel, until the running ones have ended, so a server does
// this before it serves. If ctx ends, Preload returns its error; the loads that have begun go on.
func (d *Device) Preload(ctx context.Context, modules ...*LazyModule) error {
	all := make([]*core.LazyModule, len(modules))
	for i, m := range modules {
		all[i] = (*core.LazyModule)(m)
	}
	return errs.In("Device.Preload", d.core().Preload(ctx, all))
}
