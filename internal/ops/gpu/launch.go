package gpu

import (
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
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

// operands is the memory that a kernel reaches through the addresses in its arguments. It writes dst and scratch,
// and reads the others. All but dst may be nil. They are pointers since copies are much of the cost of a small call.
type operands struct{ dst, src, list, scratch *core.Window }

// moves returns the operands of a kernel that writes dst from src.
func moves(dst, src *core.Window) operands { return operands{dst: dst, src: src} }

// launch enqueues a kernel whose one parameter is laid out as args.
func launch[A any](s *core.Stream, k kernel, cfg launchConfig, args *A, mem operands) error {
	return launchLayers(s, k, cfg, 1, elem.BytesOf(args), mem)
}

// launchLayers is launch for blocks that have that many times cfg.threads, along their second dimension.
func launchLayers(s *core.Stream, k kernel, cfg launchConfig, layers int, args []byte, mem operands) error {
	a := k().Args(s)
	a.Struct(args)
	a.UseWindow("dst", mem.dst, core.Write)
	if mem.src != nil {
		a.UseWindow("src", mem.src, core.Read)
	}
	if mem.list != nil {
		a.UseWindow("indices", mem.list, core.Read)
	}
	if mem.scratch != nil {
		a.UseWindow("scratch memory", mem.scratch, core.Write)
	}
	shape := a.Shape()
	*shape = backend.Shape{}
	shape.Grid[0], shape.Block[0], shape.Block[1], shape.SharedBytes = cfg.blocks, cfg.threads, layers, cfg.sharedBytes
	return a.Enqueue()
}

// flag returns a bool as a kernel takes it.
func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}
