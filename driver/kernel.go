package driver

import (
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Kernel is a function of a [Module] that can be launched.
type Kernel core.Kernel

func (k *Kernel) core() *core.Kernel { return (*core.Kernel)(k) }

// Launch enqueues the kernel on s, once it has checked the count, size and alignment of args against the kernel's signature.
//
//   - An int goes into any integer parameter that holds its value.
//   - A devmem.Slice, Buffer or Var goes as its pointer, and a view as its descriptor.
//   - Any other pointer-free value goes as its bytes.
//
// PTX says neither what a pointer points to nor whether it is written, so neither is checked here, unless [Writes] says so.
// The launchers that gen writes check both, and do not allocate.
func (k *Kernel) Launch(s *Stream, cfg LaunchConfig, args ...any) error {
	a := k.Args(s)
	for _, arg := range args {
		if memory, ok := arg.(Arg); ok {
			addMemory(a, memory, Read)
		} else {
			a.core().Dynamic(arg)
		}
	}
	return a.Launch(cfg)
}

// Name returns the kernel's name in its module.
func (k *Kernel) Name() string { return k.core().Name() }

// KernelAttributes describes a kernel as it was compiled for its device.
type KernelAttributes struct {
	MaxThreadsPerBlock int
	Registers          int // of each thread; 0 without a GPU
	SharedBytes        int // static, of each block
	LocalBytes         int // of each thread
	ConstBytes         int
}

// Attributes describes the kernel.
func (k *Kernel) Attributes() KernelAttributes { return KernelAttributes(k.core().Attributes()) }

// Occupancy returns how many blocks one multiprocessor runs at once, given their threads and dynamic shared memory.
func (k *Kernel) Occupancy(threads, sharedBytes int) (blocks int, err error) {
	blocks, err = k.core().Occupancy(threads, sharedBytes)
	return blocks, errs.In("Kernel.Occupancy", err)
}

// SuggestBlockSize returns the block size that keeps the most threads running, given each block's dynamic
// shared memory, and how many such blocks fill the device.
func (k *Kernel) SuggestBlockSize(sharedBytes int) (threads, blocks int, err error) {
	threads, blocks, err = k.core().SuggestBlock(sharedBytes)
	return threads, blocks, errs.In("Kernel.SuggestBlockSize", err)
}
