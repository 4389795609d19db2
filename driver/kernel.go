package driver

import (
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Kernel is a function of a [Module] that can be launched.
type Kernel core.Kernel

func (k *Kernel) core() *core.Kernel { return (*core.Kernel)(k) }

// Dim3 is the size of a grid, a block or a cluster. A Y or Z left at 0 counts as 1.
type Dim3 struct{ X, Y, Z int }

func (d Dim3) store(to *[3]int) { to[0], to[1], to[2] = d.X, d.Y, d.Z }

// A LaunchConfig says how many threads run a kernel, and what they get.
type LaunchConfig struct {
	// Grid counts blocks, and Block the threads in each. A grid with X = 0 launches nothing.
	Grid, Block Dim3
	// SharedBytes is each block's dynamic shared memory, up to the device's limit.
	SharedBytes int
	// Cluster, if set, groups that many blocks so that they can share memory.
	Cluster Dim3
	// Cooperative runs all blocks at once, so that the whole grid can synchronise.
	Cooperative bool
	// Uses lists memory that the kernel reaches through raw addresses, to keep it alive like that of the arguments.
	Uses []Arg
}

// Linear returns a launch of at least n threads in one dimension. The kernel must test its index against n.
func Linear(n int) LaunchConfig {
	const block = 256
	blocks := n // if negative, for Launch to refuse
	if n > 0 {
		blocks = (n-1)/block + 1
	}
	return LaunchConfig{Grid: Dim3{X: blocks}, Block: Dim3{X: block}}
}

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
