package core

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// A Kernel is an entry point of a Module.
type Kernel struct {
	module     *Module
	handle     backend.Function
	signature  syntax.Signature
	paramBytes int
	attributes backend.Attributes

	// These serve the fast path of a launch.
	words           []word  // one for each parameter
	permanentOn     *Device // nil if the module can be closed
	fastPathThreads int     // the longest block of one dimension; 0 if the kernel requires a shape
	requiredThreads int     // the block of one dimension that it requires, if that is all that it requires

	sharedMu      sync.Mutex
	sharedAllowed atomic.Int64 // dynamic shared memory that it may be launched with so far
}

// Every kernel may use this much shared memory without asking.
const defaultSharedBytes = 48 << 10

var errNilKernel = errs.New(errs.Argument, "the kernel is nil or was not made by Module.Kernel")

// Kernel looks up an entry point.
func (m *Module) Kernel(name string) (*Kernel, error) {
	if err := m.enter(); err != nil {
		return nil, err
	}
	defer m.r.release()
	m.mu.Lock()
	defer m.mu.Unlock()
	if k := m.kernels[name]; k != nil {
		return k, nil
	}
	be := m.r.dev.be
	m.r.dev.waitBeforeLoad() // the driver puts off the loading of each kernel until now
	start := time.Now()
	handle, attributes, err := be.Function(m.handle, name)
	m.r.dev.compiledSince(start)
	if isNotFound(err) || strings.ContainsRune(name, 0) {
		have, _ := m.KernelNames() // an old driver cannot list a cubin's
		return nil, notFound("kernel", name, have)
	}
	if err != nil {
		return nil, errs.In(kernelNoun(name), err)
	}
	k := &Kernel{module: m, handle: handle, attributes: attributes, signature: syntax.Signature{Name: name}}
	if i := slices.IndexFunc(m.outline.Kernels, func(s syntax.Signature) bool { return s.Name == name }); i >= 0 {
		k.signature = m.outline.Kernels[i]
	} else if k.signature.Params, err = be.Params(handle); err != nil {
		return nil, errs.In(kernelNoun(name)+" has no PTX to check its arguments against, and the driver cannot tell them", err)
	}
	for _, p := range k.signature.Params {
		k.paramBytes = max(k.paramBytes, p.Offset+p.Size)
	}
	defaultYZ(&k.signature.RequiredThreads)
	defaultYZ(&k.signature.RequiredCluster)
	k.prepareFastPath()
	k.sharedAllowed.Store(int64(defaultSharedBytes - attributes.SharedBytes))
	m.kernels[name] = k
	return k, nil
}

// kernelNoun names a kernel in an error as its source does.
func kernelNoun(symbol string) string { return "kernel " + demangle.Name(symbol) }

func (k *Kernel) valid() bool { return k != nil && k.module != nil }

func (k *Kernel) enter() (*Device, error) {
	if !k.valid() {
		return nil, errNilKernel
	}
	return k.module.r.dev, k.module.enter()
}

// Name returns the kernel's name in its module.
func (k *Kernel) Name() string {
	if !k.valid() {
		return ""
	}
	return k.signature.Name
}

// Attributes describes the kernel as compiled for its device.
func (k *Kernel) Attributes() backend.Attributes {
	if !k.valid() {
		return backend.Attributes{}
	}
	return k.attributes
}

// Handle returns the back end's handle, or 0 if the module is closed.
func (k *Kernel) Handle() backend.Function {
	if !k.valid() || k.module.Handle() == 0 {
		return 0
	}
	return k.handle
}

// allowShared opts the kernel in to bytes of dynamic shared memory, if the device has them.
func (k *Kernel) allowShared(d *Device, bytes int) error {
	if bytes < 0 {
		return errs.New(errs.Argument, "SharedBytes is %d", bytes)
	}
	if int64(bytes) <= k.sharedAllowed.Load() {
		return nil
	}
	most := d.props.MaxSharedPerBlock - k.attributes.SharedBytes
	if bytes > most {
		return errs.New(errs.Argument, "%d bytes of static and %d of dynamic shared memory pass the limit of %d on %s",
			k.attributes.SharedBytes, bytes, d.props.MaxSharedPerBlock, d.name)
	}
	k.sharedMu.Lock()
	defer k.sharedMu.Unlock()
	if int64(bytes) <= k.sharedAllowed.Load() {
		return nil
	}
	if err := d.be.AllowShared(k.handle, bytes); err != nil {
		return err
	}
	k.sharedAllowed.Store(int64(bytes))
	return nil
}

// Occupancy returns how many blocks of that size one multiprocessor runs at once.
func (k *Kernel) Occupancy(threads, sharedBytes int) (int, error) {
	d, err := k.enter()
	if err != nil {
		return 0, err
	}
	defer k.module.r.release()
	return k.occupancy(d, threads, sharedBytes)
}

func (k *Kernel) occupancy(d *Device, threads, sharedBytes int) (int, error) {
	if threads < 1 || threads > k.attributes.MaxThreadsPerBlock {
		return 0, errs.New(errs.Argument, "a block of %d threads is outside the kernel's range of 1 to %d", threads, k.attributes.MaxThreadsPerBlock)
	}
	if err := k.allowShared(d, sharedBytes); err != nil {
		return 0, err
	}
	return d.be.Occupancy(k.handle, threads, sharedBytes)
}

// SuggestBlock returns the largest block size that keeps the most threads running,
// and the number of such blocks that fill the device.
func (k *Kernel) SuggestBlock(sharedBytes int) (threads, blocks int, err error) {
	d, err := k.enter()
	if err != nil {
		return 0, 0, err
	}
	defer k.module.r.release()
	largest, smallest := k.attributes.MaxThreadsPerBlock, 1
	if required := volume(&k.signature.RequiredThreads); required > 0 {
		largest, smallest = required, required
	}
	for size := largest; size >= smallest; size = (size - 1) / d.props.WarpSize * d.props.WarpSize {
		resident, err := k.occupancy(d, size, sharedBytes)
		if err != nil {
			return 0, 0, err
		}
		if resident*size > blocks*threads {
			threads, blocks = size, resident
		}
	}
	return threads, blocks * d.props.Multiprocessors, nil
}
