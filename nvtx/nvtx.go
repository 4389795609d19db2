// Package nvtx names the parts of a program for NVIDIA's profilers, Nsight Compute and Nsight Systems.
//
// It talks to the profiler that started the process, and needs no library of its own. Without a profiler
// a call costs a few nanoseconds and allocates nothing, so the calls can stay in production code.
//
// A range is time on the host. The profilers count a kernel as part of the ranges that were open when it was enqueued.
// A name ends at its first NUL byte.
package nvtx

import (
	"runtime"
	"unsafe"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// Enabled reports whether a profiler is listening. It is for names that take time to build.
func Enabled() bool { return listener() != nil }

// Mark records an instant.
func Mark(name string) {
	if p := listener(); p != nil {
		p.callWithName(markA, name)
	}
}

// Do calls f within a range that belongs to the calling goroutine: it has the kernels that f itself enqueues,
// and none of other goroutines. Such ranges nest. The range also ends if f panics.
//
// Under a profiler the goroutine keeps its thread until f returns, since NVTX nests ranges by thread.
func Do(name string, f func()) {
	if p := listener(); p != nil {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		p.callWithName(rangePushA, name)
		defer p.call(rangePop, 0)
	}
	if f != nil {
		f()
	}
}

// A Range is a span of time that belongs to the whole process. The zero Range has not been started.
type Range struct {
	id      uintptr
	started bool
}

// Start begins a range, which any goroutine may end. Such ranges may overlap in any way.
func Start(name string) Range {
	if p := listener(); p != nil {
		return Range{p.callWithName(rangeStartA, name), true}
	}
	return Range{}
}

// End ends the range. Call it once.
func (r Range) End() {
	if r.started {
		listener().call(rangeEnd, r.id)
	}
}

// call calls a function of the profiler, if it has given one.
func (p *profiler) call(function int, arg uintptr) {
	if addr := p.core[function].Load(); addr != 0 {
		dl.CallAt(addr, arg)
	}
}

func (p *profiler) callWithName(function int, name string) uintptr {
	if addr := p.core[function].Load(); addr != 0 {
		return dl.CallAt(addr, uintptr(unsafe.Pointer(dl.CString(name))))
	}
	return 0
}
