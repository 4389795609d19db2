package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// A Module is code that is loaded on a device.
type Module struct {
	owner
	handle backend.Module
	// outline covers the images that are PTX; complete says that all of them are.
	outline  syntax.Outline
	complete bool

	mu      sync.Mutex
	kernels map[string]*Kernel
	globals map[string]*Alloc
}

var (
	errNilModule    = errs.New(errs.Argument, "the module is nil or was not made by Device.LoadModule")
	errModuleClosed = errs.New(errs.Closed, "the module is closed")
)

// LoadModule loads an image, or links several and loads the result.
func (d *Device) LoadModule(images [][]byte, opts backend.JITOptions) (*Module, error) {
	return d.loadModule(images, opts, description{noun: "a module"})
}

func (d *Device) loadModule(data [][]byte, opts backend.JITOptions, what description) (*Module, error) {
	if err := d.Start(); err != nil {
		return nil, err
	}
	m := &Module{complete: true, kernels: map[string]*Kernel{}, globals: map[string]*Alloc{}}
	images := make([]backend.Image, len(data))
	for i := range data {
		var err error
		if images[i], err = readImage(data[i]); err != nil {
			if len(data) > 1 {
				err = errs.In(fmt.Sprintf("image %d", i+1), err)
			}
			return nil, err
		}
		m.scan(images[i])
	}
	if what == untracked && len(images) == 1 { // a LazyModule, which may be loading beside others, and while requests are being served
		start := time.Now()
		images[0] = d.be.Compile(images[0])
		d.compiledSince(start)
	}
	d.waitBeforeLoad()
	start := time.Now()
	handle, err := d.be.Load(images, opts)
	d.compiledSince(start)
	if err != nil {
		return nil, m.explain(d, err)
	}
	if err := m.checkLinked(d, handle, images); err != nil {
		return nil, errors.Join(err, d.be.Unload(handle))
	}
	m.handle = handle
	m.adopt(&resource{dev: d, dispose: disposeInBackground(backend.Background, func() error { return d.be.Unload(handle) })}, what)
	return m, nil
}

// scan adds what it can read of an image to the outline. Malformed PTX is left for the JIT, whose log says more.
func (m *Module) scan(image backend.Image) {
	if image.Format != backend.PTX {
		m.complete = false
		return
	}
	outline, err := syntax.Scan(image.Data)
	if err != nil {
		m.complete = false
		return
	}
	all := &m.outline
	if outline.Major*100+outline.Minor > all.Major*100+all.Minor {
		all.Major, all.Minor = outline.Major, outline.Minor
	}
	all.Kernels = append(all.Kernels, outline.Kernels...)
	all.Variables = append(all.Variables, outline.Variables...)
}

// explain adds the remedy to a failure to load PTX that is too new.
func (m *Module) explain(d *Device, err error) error {
	var failure *backend.Error
	if !errors.As(err, &failure) || failure.Code != backend.UnsupportedPTX || d.props.DriverVersion == 0 {
		return err
	}
	told := *failure
	version := fmt.Sprintf("%d.%d", m.outline.Major, m.outline.Minor)
	if m.outline.Major == 0 {
		version = "of a later version"
	}
	told.Detail = backend.TooNew(version, d.props.DriverVersion)
	return &told
}

func (m *Module) enter() error {
	if m == nil || m.r == nil {
		return errNilModule
	}
	if !m.hold() {
		return errModuleClosed
	}
	return nil
}

// Device returns the module's device, or nil.
func (m *Module) Device() *Device {
	if m == nil || m.r == nil {
		return nil
	}
	return m.r.dev
}

// KernelNames lists the module's kernels in alphabetical order.
func (m *Module) KernelNames() ([]string, error) {
	if err := m.enter(); err != nil {
		return nil, err
	}
	defer m.r.release()
	var names []string
	if m.complete {
		for _, k := range m.outline.Kernels {
			names = append(names, k.Name)
		}
	} else {
		var err error
		if names, err = m.r.dev.be.KernelNames(m.handle); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func isNotFound(err error) bool {
	var failure *backend.Error
	return errors.As(err, &failure) && failure.Code == backend.NotFound
}

// notFound names what the module has instead of name.
func notFound(noun, name string, have []string) error {
	const most = 40
	text := fmt.Sprintf("the module has no %s %q", noun, name)
	mangled := fmt.Sprintf("%d%s", len(name), name)
	if i := slices.IndexFunc(have, func(s string) bool { return strings.HasPrefix(s, "_Z") && strings.Contains(s, mangled) }); i >= 0 {
		text += fmt.Sprintf(`; %s is its C++ name: use that, or declare it extern "C"`, have[i])
	}
	if len(have) > most {
		have = append(have[:most:most], fmt.Sprintf("and %d more", len(have)-most))
	}
	if len(have) > 0 {
		text += "; it has " + strings.Join(have, ", ")
	}
	return errs.New(errs.Argument, "%s", text)
}

// Global returns the memory of a __device__ or __constant__ variable.
func (m *Module) Global(name string) (Window, error) {
	if err := m.enter(); err != nil {
		return Window{}, err
	}
	defer m.r.release()
	m.mu.Lock()
	defer m.mu.Unlock()
	if a := m.globals[name]; a != nil {
		return a.Window(), nil
	}
	addr, size, err := m.r.dev.be.Global(m.handle, name)
	if isNotFound(err) {
		var have []string
		for _, v := range m.outline.Variables {
			if v.Space == "global" || v.Space == "const" {
				have = append(have, v.Name)
			}
		}
		return Window{}, notFound("variable", name, have)
	}
	if err != nil {
		return Window{}, err
	}
	a := &Alloc{owner: owner{r: m.r}, addr: addr, size: size, kind: Global, module: m}
	m.globals[name] = a
	return a.Window(), nil
}

// Handle returns the back end's handle, or 0 if the module is closed.
func (m *Module) Handle() backend.Module {
	if m.enter() != nil {
		return 0
	}
	defer m.r.release()
	return m.handle
}

// Close unloads the module once the work that uses it has ended.
func (m *Module) Close() error {
	if m == nil || m.r == nil {
		return errNilModule
	}
	if m.r.permanent {
		return errs.New(errs.Argument, "the module of a LazyModule is shared, and cannot be closed")
	}
	wasOpen, err := m.close()
	if !wasOpen {
		return errModuleClosed
	}
	return err
}
