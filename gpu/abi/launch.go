package abi

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu"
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
	l.kernel, l.stream, l.counts = k, (*core.Stream)(s), [3]int{1, 1, 1}
	for axis, n := range counts {
		l.counts[axis] = n
	}
}

func (l *Launch) addCounts() {
	counts := l.counts[:l.kernel.spec.Indices]
	if uint(l.counts[0]|l.counts[1]|l.counts[2]) >= 1<<21 || l.cpu != nil { // else their product is an int
		if _, err := core.Count(counts...); err != nil {
			l.refuse(errs.New(errs.Argument, "the number of indices is %s, which is negative or overflows", core.Shape(counts...)))
		}
	}
	if l.cpu == nil {
		for _, n := range counts {
			l.args.Int(n, core.Signed)
		}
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
	k, limit := l.kernel, &l.stream.Device().Properties().MaxGrid
	cfg := driver.LaunchConfig{Grid: k.grid(&l.counts, limit), Block: dim3(&k.spec.Block)}
	k.chooseEntry(l.args, cfg.Grid.X, cfg.Grid.X < limit[0] && cfg.Grid.Y < limit[1] && cfg.Grid.Z < limit[2])
	return k.launch(l.args, &cfg)
}

// RunThreads enqueues a kernel that is called for each thread. On the CPU, onCPU is called for each block in flight:
// it makes the shared memory, and returns what a thread does.
func (l *Launch) RunThreads(cfg driver.LaunchConfig, onCPU func(*Call) func(gpu.Thread)) error {
	k := l.kernel
	if cfg.Block == (driver.Dim3{}) {
		cfg.Block = dim3(&k.spec.Block)
	}
	if l.cpu != nil {
		return l.runThreadsOnCPU(&cfg, onCPU)
	}
	k.chooseEntry(l.args, cfg.Grid.X, true)
	return k.launch(l.args, &cfg)
}
