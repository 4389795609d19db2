package abi

import (
	"cmp"
	"math"
	"sync"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/core"
)

// Spec is what the compiler found out about a kernel.
type Spec struct {
	Name         string // of the launcher
	Indices      int    // how many a loop has; 0 for a kernel that is called for each thread
	Entry        string // in the PTX
	Block        [3]int // zero if the caller chooses
	MaxBlock     int    // the most threads that the caller may choose; 0 for the device's limit
	PerThread    [3]int // of a loop: the indices that a thread takes in one turn
	SharedBytes  int    // static
	Synchronizes bool   // threads wait for each other
	FinishEntry  string // of a reduction: it combines the results of the blocks
	HasIdentity  bool   // of a reduction
	Sites        []Site // if there are any, the entries take the two parameters through which they report

	// SmallEntry, if there is one, is faster than Entry. It runs a launch that has fewer than 2^31 threads along X,
	// gives each thread of a loop one turn, and keeps SmallWords. Each of those is a parameter, an offset in it,
	// and the bits that must be clear in the 8 bytes there.
	SmallEntry string
	SmallWords [][3]int64
}

// finishBlock is the size of the one block that runs Spec.FinishEntry.
const finishBlock = 256

// A Kernel is a compiled function. A literal of it needs no code at start-up, so the linker drops the PTX of
// one that a program never launches.
type Kernel struct {
	PTX  *string
	Spec Spec

	prepared      sync.Once // of the rest
	module        *driver.LazyModule
	entry, finish *core.LazyKernel
	large         *core.LazyKernel // if not nil, entry is for small launches only
	maxSmallGrid  int
	panics        *core.ErrorSource
}

// NewKernel returns the kernel that is in module.
func NewKernel(module *driver.LazyModule, spec Spec) *Kernel {
	return &Kernel{Spec: spec, module: module}
}

// Module returns the module that k's launches load.
func (k *Kernel) Module() *driver.LazyModule {
	k.prepared.Do(k.prepare)
	return k.module
}

func (k *Kernel) prepare() {
	if k.PTX != nil {
		k.module = driver.NewLazyModule(*k.PTX)
	}
	m, spec := (*core.LazyModule)(k.module), &k.Spec
	k.entry = m.Kernel(spec.Entry)
	if spec.SmallEntry != "" {
		const maxBlock = 1024
		k.entry, k.large, k.maxSmallGrid = m.Kernel(spec.SmallEntry), k.entry, math.MaxInt32/cmp.Or(spec.Block[0], maxBlock)
	}
	if spec.FinishEntry != "" {
		k.finish = m.Kernel(spec.FinishEntry)
	}
	if len(spec.Sites) > 0 {
		k.panics = core.NewPanicSource(k.describe)
	}
}

// chooseEntry moves a launch that is not small to the entry that can run any.
func (k *Kernel) chooseEntry(args core.Args, blocks int, oneTurn bool) {
	if k.large != nil && (!oneTurn || blocks > k.maxSmallGrid || !args.BitsClear(k.Spec.SmallWords)) {
		args.Retarget(k.large)
	}
}

// launch ends args, which are those of one of k's entries. It takes a shape, and not a driver.LaunchConfig,
// since copying those is a measurable part of a launch.
func (k *Kernel) launch(s *core.Stream, args core.Args, shape *backend.Shape) error {
	k.addHidden(args)
	return core.Result(s, launchCall, args.Launch(*shape))
}

// launchCall begins the errors of a launch, as it does those of gen's launchers.
const launchCall = "driver.Launch"

func (k *Kernel) addHidden(args core.Args) {
	if k.panics != nil {
		args.ReportTo(k.panics)
	}
}

// setGrid sets the blocks that give each thread of a loop one turn, or as many as the limit allows,
// and reports whether that was enough. For no indices it sets none.
func (k *Kernel) setGrid(grid, counts, limit *[3]int) (oneTurn bool) {
	grid[1], grid[2], oneTurn = 1, 1, true
	for axis := range k.Spec.Indices {
		if counts[axis] <= 0 {
			grid[0] = 0
			return true
		}
		if grid[axis] = (counts[axis]-1)/(k.Spec.Block[axis]*k.Spec.PerThread[axis]) + 1; grid[axis] > limit[axis] {
			grid[axis], oneTurn = limit[axis], false
		}
	}
	return oneTurn
}
