package abi

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Launch is one launch while its arguments are given. Its first error sticks, and running it returns that.
type Launch struct {
	kernel    *Kernel
	stream    *core.Stream
	counts    [3]int
	args      core.Args // on a GPU
	cpu       *cpuLaunch
	reduction reduction
}

// Begin begins a launch of k on s. A loop has a count for each index.
func (l *Launch) Begin(k *Kernel, s *driver.Stream, counts ...int) {
	l.begin(k, s, counts)
	if l.stream.Device().RunsGo() {
		l.cpu = new(cpuLaunch)
	} else {
		l.args = k.entry.Args(l.stream)
	}
	l.addCounts()
}

func (l *Launch) begin(k *Kernel, s *driver.Stream, counts []int) {
	k.prepared.Do(k.prepare)
	l.kernel, l.stream, l.counts = k, (*core.Stream)(s), [3]int{1, 1, 1}
	for axis, n := range counts { //nolint:staticcheck // copy would be a call
		l.counts[axis] = n
	}
}

func (l *Launch) addCounts() {
	counts := l.counts[:l.kernel.Spec.Indices]
	if l.counts[0] < 0 || l.counts[1] != 1 || l.counts[2] != 1 {
		l.checkCounts(counts)
	}
	if l.cpu == nil {
		for _, n := range counts {
			l.args.Int(n, core.Signed)
		}
	}
}

func (l *Launch) checkCounts(counts []int) {
	if _, err := core.Count(counts...); err != nil {
		l.refuse(errs.New(errs.Argument, "the number of indices is %s, which is negative or overflows", core.Shape(counts...)))
	}
}

func (l *Launch) refuse(err error) {
	if l.cpu == nil {
		l.args.Refuse(err)
	} else if l.cpu.err == nil {
		l.cpu.err = err
	}
}

// RunLoop enqueues a loop. On the CPU, onCPU is called for each part of its indices.
func (l *Launch) RunLoop(onCPU func(*Call)) error {
	if l.cpu != nil {
		return l.runLoopOnCPU(onCPU)
	}
	k := l.kernel
	shape := backend.Shape{Block: k.Spec.Block}
	oneTurn := k.setGrid(&shape.Grid, &l.counts, &l.stream.Device().Properties().MaxGrid)
	k.chooseEntry(l.args, shape.Grid[0], oneTurn)
	return k.launch(l.stream, l.args, &shape)
}

// RunThreads enqueues a kernel that is called for each thread. On the CPU, onCPU is called for each block in flight:
// it makes the shared memory, and returns what a thread does.
func (l *Launch) RunThreads(cfg driver.LaunchConfig, onCPU func(*Call) func(gpu.Thread)) error {
	k := l.kernel
	if cfg.Block == (driver.Dim3{}) {
		cfg.Block = driver.Dim3{X: k.Spec.Block[0], Y: k.Spec.Block[1], Z: k.Spec.Block[2]}
	}
	if l.cpu != nil {
		return l.runThreadsOnCPU(&cfg, onCPU)
	}
	k.chooseEntry(l.args, cfg.Grid.X, true)
	k.addHidden(l.args)
	return driver.Args(l.args).Launch(cfg)
}
