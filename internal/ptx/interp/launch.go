package interp

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// Launch describes one run of a kernel.
type Launch struct {
	Grid, Block [3]int // each at least 1, except that a Grid with a 0 runs nothing
	SharedBytes int    // dynamic
	Params      []byte // laid out as the kernel's syntax.Signature says
	Memory      Memory

	// Checked finds shared-memory races and wrong warp masks, and poisons shared
	// memory, local memory and registers. Bounds and alignment are always checked.
	Checked bool
	// Strict implies Checked. It also finds races on global memory, writes to what is read through the
	// read-only cache, and uses of uninitialised values, and takes neither votes nor shuffles nor volatile for order.
	Strict bool
	// AllowRaces turns off the search for races of every kind.
	AllowRaces bool
	// Cooperative makes all blocks resident at once, as a grid-wide sync needs.
	Cooperative bool
	// StepLimit is the number of instructions that one warp may run; 0 is no limit.
	StepLimit int64
	// Stdout gets what the kernel prints, in the order of the blocks, when it ends.
	Stdout io.Writer
	// Footprint makes Run record which bytes of global memory were touched.
	Footprint bool
	// Profile, if it is not nil, gets the counts of each line added to it.
	Profile Profile
}

// launch is the state that a launch's workers share.
type launch struct {
	Launch
	kernel    *Kernel
	blocks    int64
	threads   int // in a block
	workers   int
	workspace Region // where a grid-wide sync counts its arrivals
	output    output
	stamps    stampLayout

	next         atomic.Int64 // the block to start next
	firstFault   atomic.Int64 // the lowest block that has faulted
	busy         atomic.Int32 // workers that are neither finished nor stalled
	instructions atomic.Int64 // run so far, summed over threads
	// panicked says that a thread has reported a panic and exited. The results of
	// the others are undefined then, and no fault that follows from that may hide the panic.
	panicked  atomic.Bool
	uninitUse atomic.Pointer[uninitUse]

	mu      sync.Mutex
	fault   *Fault
	touched map[uint64]*Touch
	shadows map[uint64]*regionShadow
}

// Run runs the kernel to its end. With l.Footprint it returns what was touched,
// by Region.Base. The error is a *Fault: that of the lowest block, if several fail.
func (k *Kernel) Run(l *Launch) (touched map[uint64]*Touch, err error) {
	run := &launch{Launch: *l, kernel: k}
	if run.execute(); run.fault != nil {
		return run.touched, run.fault
	}
	return run.touched, nil
}

func (l *launch) execute() {
	if problem := l.measure(); problem != "" {
		l.fault = &Fault{Kind: BadLaunch, Kernel: l.kernel.signature.Name, Detail: problem}
		return
	}
	if l.Strict {
		l.Checked, l.stamps = true, newStampLayout(l)
	}
	if l.Cooperative {
		l.workspace = Region{Base: workspaceAddress, Data: make([]byte, 64), Name: "the grid's workspace", Internal: true}
	}
	l.workers = int(min(int64(runtime.GOMAXPROCS(0)), l.blocks))
	l.firstFault.Store(math.MaxInt64)
	l.busy.Store(int32(max(l.workers, 1)))
	var others sync.WaitGroup
	for range l.workers - 1 {
		others.Go(l.work)
	}
	l.work()
	others.Wait()
	l.chooseFault()
	l.output.flush(l.Stdout, l.firstFault.Load())
}

// measure counts the blocks and threads, or says what is wrong with the launch.
func (l *launch) measure() (problem string) {
	l.blocks, l.threads = 1, 1
	for i := range 3 {
		grid := int64(l.Grid[i])
		if grid < 0 || grid > math.MaxInt32 || grid > 0 && l.blocks > math.MaxInt64/2/grid {
			return fmt.Sprintf("grid %s is out of range", formatIndex(l.Grid))
		}
		if l.Block[i] < 1 || l.Block[i] > MaxBlockThreads/l.threads {
			return fmt.Sprintf("block %s must have 1 to %d threads", formatIndex(l.Block), MaxBlockThreads)
		}
		l.blocks, l.threads = l.blocks*grid, l.threads*l.Block[i]
	}
	if static := l.kernel.sharedBytes; l.SharedBytes < 0 || l.SharedBytes > MaxSharedBytes-static {
		return fmt.Sprintf("%d static and %d dynamic bytes of shared memory, want at most %d", static, l.SharedBytes, MaxSharedBytes)
	}
	want := l.kernel.signature.ParamBytes()
	if len(l.Params) < want {
		return fmt.Sprintf("%d bytes of parameters, want %d", len(l.Params), want)
	}
	l.Params = l.Params[:want]
	return ""
}

func (l *launch) report(block int64, f *Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if block < l.firstFault.Load() {
		l.fault = f
		l.firstFault.Store(block)
	}
}

func coordsOf(index int64, extent [3]int) [3]int {
	x, y := int64(extent[0]), int64(extent[1])
	return [3]int{int(index % x), int(index / x % y), int(index / x / y)}
}
