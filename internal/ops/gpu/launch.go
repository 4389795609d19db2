package gpu

import (
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/gpu/kernels"
)

// A kernel is one of package ptx's. It is a module of its own, so a first call compiles nothing else.
type kernel func() *core.LazyKernel

func newKernel(name string) kernel {
	return sync.OnceValue(func() *core.LazyKernel { return module(name).Kernel(name) })
}

var modules sync.Map // from a kernel's name to its *core.LazyModule

func module(name string) *core.LazyModule {
	m, ok := modules.Load(name)
	if !ok {
		m, _ = modules.LoadOrStore(name, core.NewLazyModule(kernels.Module(name)))
	}
	return m.(*core.LazyModule)
}

// Modules returns the module of every kernel.
func Modules() (all []*core.LazyModule) {
	for _, name := range kernels.Names() {
		all = append(all, module(name))
	}
	return all
}

// A launchConfig is the size of a launch.
type launchConfig struct{ blocks, threads, sharedBytes int }

// launch enqueues a kernel whose one parameter is laid out as args, with addresses into the memory in uses.
func launch[A any](s *core.Stream, k kernel, cfg launchConfig, args *A, uses ...core.Use) error {
	return launchShape(s, k, backend.Shape{Grid: [3]int{cfg.blocks}, Block: [3]int{cfg.threads}, SharedBytes: cfg.sharedBytes}, args, uses...)
}

// launchShape is launch for a grid or block of several dimensions.
func launchShape[A any](s *core.Stream, k kernel, shape backend.Shape, args *A, uses ...core.Use) error {
	a := k().Args(s)
	core.AddStruct(a, args)
	for i := range uses {
		a.Use(uses[i])
	}
	return a.Launch(shape)
}

func writes(dst core.Window) core.Use { return core.Use{Name: "dst", Mem: dst, Access: core.Write} }
func reads(src core.Window) core.Use  { return core.Use{Name: "src", Mem: src, Access: core.Read} }

// flag returns a bool as a kernel takes it.
func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}
