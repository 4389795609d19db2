package abi

import (
	"unsafe"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/simt"
)

// A cpuLaunch is the arguments of a launch that runs as Go.
type cpuLaunch struct {
	args []argument
	uses []core.Use
	err  error
}

// addValue copies value in a way that leaves it on the launcher's stack, which bytes.Clone would not.
func (c *cpuLaunch) addValue(value []byte) {
	c.args = append(c.args, argument{bytes: append([]byte(nil), value...), use: -1})
}

func (c *cpuLaunch) addMemory(value []byte, use core.Use) *argument {
	c.args, c.uses = append(c.args, argument{bytes: value, use: len(c.uses)}), append(c.uses, use)
	return &c.args[len(c.args)-1]
}

// enqueue has the stream call run with the bytes of each use. If run is nil, it only checks the arguments.
func (l *Launch) enqueue(run func(mem [][]byte) error) error {
	k, err := l.kernel, l.cpu.err
	switch {
	case err != nil:
	case run == nil:
		err = core.Check(l.stream, l.cpu.uses...)
	default:
		err = core.RunGoKernel(l.stream, func(mem [][]byte) error { return k.explain(run(mem)) }, l.cpu.uses...)
	}
	return core.Result(l.stream, launchCall, errs.In("kernel "+k.Spec.Name, err))
}

func (l *Launch) isEmpty() bool { return min(l.counts[0], l.counts[1], l.counts[2]) <= 0 }

func (l *Launch) runLoopOnCPU(onCPU func(*Call)) error {
	if l.isEmpty() || l.cpu.err != nil {
		return l.enqueue(nil)
	}
	loop, args := simt.NewLoop(l.counts), l.cpu.args
	return l.enqueue(func(mem [][]byte) error { return runLoop(loop, args, mem, onCPU) })
}

func runLoop(loop simt.Loop, args []argument, mem [][]byte, body func(*Call)) error {
	return simt.For(loop, func(p *simt.Part) func() {
		c := &Call{Index: &p.Index, part: p, args: args, mem: mem}
		return func() { body(c) }
	})
}

func axes(d driver.Dim3) [3]int { return [3]int{d.X, d.Y, d.Z} }

func (l *Launch) runThreadsOnCPU(cfg *driver.LaunchConfig, onCPU func(*Call) func(gpu.Thread)) error {
	spec := &l.kernel.Spec
	shape := backend.Shape{
		Grid: axes(cfg.Grid), Block: axes(cfg.Block), Cluster: axes(cfg.Cluster), SharedBytes: cfg.SharedBytes, Cooperative: cfg.Cooperative,
	}
	if err := core.CheckGoShape(l.stream.Device(), &shape, spec.Block, spec.MaxBlock, spec.SharedBytes); err != nil {
		l.refuse(err)
	}
	if len(cfg.Uses) > 0 {
		l.refuse(errs.New(errs.Unsupported, "LaunchConfig.Uses is for raw addresses, which Go cannot follow on the CPU"))
	}
	if shape.Grid[0] == 0 {
		return l.enqueue(nil)
	}
	grid := simt.Grid{GridDim: shape.Grid, BlockDim: shape.Block, Synchronizes: spec.Synchronizes, Cooperative: shape.Cooperative}
	args := l.cpu.args
	return l.enqueue(func(mem [][]byte) error {
		return simt.Run(grid, func() func(*simt.Thread) {
			body := onCPU(&Call{args: args, mem: mem, sharedBytes: shape.SharedBytes})
			// A gpu.Thread is a *simt.Thread and nothing else, so the two functions are called alike.
			return *(*func(*simt.Thread))(unsafe.Pointer(&body))
		})
	})
}
