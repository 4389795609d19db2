package core

import (
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A LazyModule is an image that is loaded on a device when it is first needed there, and stays.
type LazyModule struct {
	image  string
	linked []string
}

// NewLazyModule returns a module that loads image, linked with any others.
func NewLazyModule(image string, linked ...string) *LazyModule { return &LazyModule{image, linked} }

// On returns the module on d.
func (l *LazyModule) On(d *Device) (*Module, error) {
	if l == nil {
		return nil, errNilModule
	}
	if !d.valid() {
		return nil, errNilDevice
	}
	d.lazyMu.Lock()
	load := d.lazyModules[l]
	if load == nil {
		load = new(lazyLoad)
		d.lazyModules[l] = load
	}
	d.lazyMu.Unlock()

	load.mu.Lock()
	defer load.mu.Unlock()
	if load.module == nil {
		images := [][]byte{[]byte(l.image)}
		for _, image := range l.linked {
			images = append(images, []byte(image))
		}
		m, err := d.loadModule(images, backend.JITOptions{}, untracked)
		if err != nil {
			return nil, err
		}
		m.makePermanent()
		load.module = m
	}
	return load.module, nil
}

// A lazyLoad is a LazyModule on one device. Only those who need that module wait while it compiles.
type lazyLoad struct {
	mu     sync.Mutex
	module *Module // nil until a load has succeeded
}

// A LazyKernel is a kernel of a LazyModule.
type LazyKernel struct {
	module *LazyModule
	name   string
	params []string
	slot   int // its place in each device's kernelSlots
}

// kernelSlots is a device's loaded kernels, for launches to read without a lock or a hash.
type kernelSlots []atomic.Pointer[Kernel]

var lazySlots atomic.Int64

// Kernel names a kernel, and optionally its parameters for the sake of errors.
func (l *LazyModule) Kernel(name string, params ...string) *LazyKernel {
	return &LazyKernel{l, name, params, int(lazySlots.Add(1))}
}

// On returns the kernel on d.
func (l *LazyKernel) On(d *Device) (*Kernel, error) {
	if l == nil {
		return nil, errNilKernel
	}
	if !d.valid() {
		return nil, errNilDevice
	}
	if k := l.loadedOn(d); k != nil {
		return k, nil
	}
	return l.load(d)
}

// loadedOn returns the kernel on d, or nil before its first use there.
func (l *LazyKernel) loadedOn(d *Device) *Kernel {
	if slots := *d.lazyKernels.Load(); l.slot < len(slots) {
		return slots[l.slot].Load()
	}
	return nil
}

func (l *LazyKernel) load(d *Device) (*Kernel, error) {
	m, err := l.module.On(d)
	if err != nil {
		return nil, errs.In(kernelNoun(l.name), err)
	}
	k, err := m.Kernel(l.name)
	if err != nil {
		return nil, err
	}
	d.lazyMu.Lock()
	defer d.lazyMu.Unlock()
	slots := *d.lazyKernels.Load()
	if l.slot >= len(slots) {
		grown := make(kernelSlots, 2*l.slot)
		for i := range slots {
			grown[i].Store(slots[i].Load())
		}
		slots = grown
		d.lazyKernels.Store(&grown)
	}
	slots[l.slot].Store(k)
	return k, nil
}

// Args begins a launch on s.
func (l *LazyKernel) Args(s *Stream) Args {
	if l != nil && s != nil && s.st != nil {
		if k := l.loadedOn(s.st.dev); k != nil {
			return k.args(s, &l.params)
		}
	}
	return l.firstArgs(s)
}

func (l *LazyKernel) firstArgs(s *Stream) Args {
	if err := s.valid(); err != nil {
		return failedArgs(s, err)
	}
	k, err := l.On(s.st.dev)
	if err != nil {
		return failedArgs(s, err)
	}
	return k.args(s, &l.params)
}
