package ops

import (
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
)

// A job is an operation whose arguments have been checked, and whose dst is not empty.
type job interface {
	// runOnCPU does the work on the CPU, given the bytes of the memory that it uses.
	runOnCPU(mem [][]byte)
	// launch enqueues the kernels that do it on a GPU.
	launch(s *core.Stream) error
}

// run enqueues a job. The first use is its dst.
func run[J job](s *core.Stream, j J, uses ...core.Use) error {
	switch {
	case uses[0].Mem.Size() == 0:
		return nil
	case s.Device().RunsGo():
		return enqueueOnCPU(s, j, uses)
	}
	return j.launch(s)
}

// enqueueOnCPU is apart from run so that only the CPU pays for a copy of the job on the heap.
func enqueueOnCPU[J job](s *core.Stream, j J, uses []core.Use) error {
	return core.RunGo(s, j.runOnCPU, uses...)
}

// runOnCPU enqueues f on the two matrices. The operations on a pair have no job, whose copies would show in the time of a small call.
func (p *pair) runOnCPU(s *core.Stream, f func(dst, src cpu.Matrix)) error {
	kept := *p
	return core.RunGo(s, func(mem [][]byte) { f(kept.cpuMatrices(mem)) }, writes(p.dst.Mem), reads(p.src.Mem))
}
