package driver

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Module is a set of kernels and variables that is loaded on one device.
type Module core.Module

func (m *Module) core() *core.Module { return (*core.Module)(m) }

// A ModuleOption changes how [Device.LoadModule] compiles an image.
type ModuleOption func(*moduleOptions)

type moduleOptions struct {
	images [][]byte
	jit    backend.JITOptions
}

// LinkWith links further images into the module, to define what it declares extern.
// All are compiled as relocatable device code (nvcc -rdc=true).
func LinkWith(images ...[]byte) ModuleOption {
	return func(o *moduleOptions) { o.images = append(o.images, images...) }
}

// MaxRegisters bounds the registers of each thread, so that more threads run at once.
func MaxRegisters(n int) ModuleOption { return func(o *moduleOptions) { o.jit.MaxRegisters = n } }

// LineInfo keeps the line numbers of PTX that was made with -lineinfo, for profilers and compute-sanitizer.
func LineInfo() ModuleOption { return func(o *moduleOptions) { o.jit.LineInfo = true } }

// LoadModule loads PTX, a cubin or a fatbin. The CPU and the emulator take only PTX.
//
// PTX needs no final NUL, and may have a byte order mark and CRLF line ends.
// If it does not compile, the error is an [*Error] with the compiler's log.
func (d *Device) LoadModule(image []byte, opts ...ModuleOption) (*Module, error) {
	const call, maxRegisters = "driver.LoadModule", 255
	o := moduleOptions{images: [][]byte{image}}
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	if n := o.jit.MaxRegisters; n < 0 || n > maxRegisters {
		return nil, errs.New(ErrArgument, "%s: MaxRegisters is %d, but a thread has up to %d", call, n, maxRegisters)
	}
	m, err := d.core().LoadModule(o.images, o.jit)
	return (*Module)(m), errs.In(call, err)
}

// Device returns the device that the module is loaded on.
func (m *Module) Device() *Device { return (*Device)(m.core().Device()) }

// Kernel returns the kernel of that name. For a name that is not there, the error lists those that are.
// A kernel in a cubin or fatbin needs a driver for CUDA 12.4 or later, the first that can tell its parameters.
func (m *Module) Kernel(name string) (*Kernel, error) {
	k, err := m.core().Kernel(name)
	return (*Kernel)(k), errs.In("Module.Kernel", err)
}

// Kernels returns the names of the module's kernels, sorted.
func (m *Module) Kernels() ([]string, error) {
	names, err := m.core().KernelNames()
	return names, errs.In("Module.Kernels", err)
}

// Close unloads the module once its launches have ended and no graph holds it.
func (m *Module) Close() error { return errs.In("Module.Close", m.core().Close()) }
