package host

import (
	"errors"
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/interp"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

type module struct {
	outline   *syntax.Outline
	program   *interp.Program
	variables []*region
	functions []backend.Function
	strict    bool
}

type function struct {
	name               string
	what               string // for messages
	kernel             *interp.Kernel
	strict, allowRaces bool
}

// Load ignores the options, which steer only the making of machine code.
func (d *Device) Load(images []backend.Image, _ backend.JITOptions) (handle backend.Module, err error) {
	code, err := compile(images)
	if err != nil {
		return 0, err
	}
	m := &module{outline: code.outline, strict: d.emulated && (d.Strict || code.strict)}
	if m.strict {
		d.followsUninit.Store(true)
	}
	err = d.call(func() (err error) {
		m.program, err = code.instantiate(func(name string, size, _ int) (interp.Region, error) {
			r := &region{size: size, noun: "variable " + demangle.Name(name), variable: true}
			if err := d.add(r); err != nil {
				return interp.Region{}, err
			}
			m.variables = append(m.variables, r)
			r.once.Do(func() { r.data = hostmem.Aligned(size) })
			return r.forKernel(), nil
		})
		if err != nil {
			d.unload(m)
			return explainPTX(err)
		}
		handle = backend.Module(newHandle())
		d.modules[handle] = m
		return nil
	})
	return handle, err
}

// explainPTX gives an error of the parser or the interpreter the form that a driver's would have.
func explainPTX(err error) error {
	var failed *backend.Error
	switch {
	case errors.As(err, &failed):
		return failed
	case errors.Is(err, errors.ErrUnsupported):
		return errs.New(errs.Unsupported, "%w", err)
	}
	failed = failure(backend.InvalidPTX, "the PTX is not valid")
	failed.Log = err.Error()
	return failed
}

func (d *Device) unload(m *module) {
	for _, r := range m.variables {
		d.remove(r)
	}
	for _, f := range m.functions {
		delete(d.functions, f)
	}
}

func (d *Device) Unload(handle backend.Module) error {
	return d.release(func() error {
		m, err := lookup(d.modules, handle, "a module")
		if err == nil {
			d.unload(m)
			delete(d.modules, handle)
		}
		return err
	})
}

func (d *Device) module(handle backend.Module) (m *module, err error) {
	err = d.call(func() (err error) {
		m, err = lookup(d.modules, handle, "a module")
		return err
	})
	return m, err
}

// KernelNames and Params serve images whose text cannot be read, and only PTX loads here.
func (d *Device) KernelNames(backend.Module) ([]string, error)    { return nil, errMachineCode() }
func (d *Device) Params(backend.Function) ([]syntax.Param, error) { return nil, errMachineCode() }

func errMachineCode() error { return needsGPU("a cubin or a fatbin, unlike PTX,") }

func (d *Device) Function(in backend.Module, name string) (handle backend.Function, a backend.Attributes, err error) {
	m, err := d.module(in)
	if err != nil {
		return 0, a, err
	}
	i := slices.IndexFunc(m.outline.Kernels, func(s syntax.Signature) bool { return s.Name == name })
	if i < 0 {
		return 0, a, failure(backend.NotFound, "no kernel has that name")
	}
	k, err := m.program.Kernel(name)
	if err != nil {
		return 0, a, explainPTX(err)
	}
	if k.SharedBytes() > maxStaticShared {
		return 0, a, explainPTX(fmt.Errorf("it has %d bytes of static shared memory; the limit is %d, and more must be dynamic", k.SharedBytes(), maxStaticShared))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	handle = backend.Function(newHandle())
	d.functions[handle] = &function{name: name, what: "kernel " + demangle.Name(name), kernel: k, strict: m.strict, allowRaces: d.allowsRaces(name)}
	m.functions = append(m.functions, handle)
	return handle, m.attributes(&m.outline.Kernels[i], k), nil
}

func (m *module) attributes(s *syntax.Signature, k *interp.Kernel) backend.Attributes {
	a := backend.Attributes{MaxThreadsPerBlock: maxThreadsPerBlock, SharedBytes: k.SharedBytes(), LocalBytes: k.LocalBytes()}
	for _, bound := range [...][3]int{s.MaxThreads, s.RequiredThreads} {
		if bound[0] > 0 {
			a.MaxThreadsPerBlock = min(a.MaxThreadsPerBlock, bound[0]*max(bound[1], 1)*max(bound[2], 1))
		}
	}
	for _, v := range m.outline.Variables {
		if v.Space == "const" {
			a.ConstBytes += v.Size
		}
	}
	return a
}

func (d *Device) Global(in backend.Module, name string) (addr uint64, size int, err error) {
	m, err := d.module(in)
	if err != nil {
		return 0, 0, err
	}
	r, ok := m.program.Variable(name)
	if !ok {
		return 0, 0, failure(backend.NotFound, "no variable has that name")
	}
	return r.Base, len(r.Data), nil
}

// AllowShared has nothing to set: the interpreter always has the device's limit.
func (d *Device) AllowShared(backend.Function, int) error { return d.call(func() error { return nil }) }

func (d *Device) Occupancy(handle backend.Function, threads, sharedBytes int) (blocks int, err error) {
	const reservedShared = maxSharedPerSM - maxSharedPerBlock // for each block
	err = d.call(func() error {
		f, err := lookup(d.functions, handle, "a kernel")
		if err == nil {
			warps := (threads + warpSize - 1) / warpSize
			blocks = min(maxBlocksPerSM, maxThreadsPerSM/warpSize/warps, maxSharedPerSM/(f.kernel.SharedBytes()+sharedBytes+reservedShared))
		}
		return err
	})
	return blocks, err
}
