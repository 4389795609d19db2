package ops

import "github.com/purecuda/purecuda/internal/core"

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

// runPair is run for a job that writes p.dst from p.src, unless those overlap.
func runPair[J job](s *core.Stream, j J, p *pair) error {
	if err := p.checkOverlap(); err != nil || p.dst.Empty() {
		return err
	}
	if s.Device().RunsGo() {
		return overwritten(s, &p.dst, run(s, j, writes(p.dst.Mem), reads(p.src.Mem)))
	}
	return overwritten(s, &p.dst, j.launch(s)) // not through run, whose copy of the job would show in the time of a small call
}

// overwritten takes the result of enqueueing work that writes all of dst, which ends the errors of what dst held.
func overwritten(s *core.Stream, dst *core.Matrix, err error) error {
	if err == nil {
		core.Overwrites(s, dst)
	}
	return err
}
