package host

import (
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/ptx/interp"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// Counts is the interpreter's, for drivertest.
type Counts = interp.Counts

// SourceLine is the interpreter's, for drivertest.
type SourceLine = interp.SourceLine

// A ProfiledLaunch is one run of a kernel, and what each of its lines did.
type ProfiledLaunch struct {
	Kernel string // its name in the source
	Lines  interp.Profile

	end mark
}

// A profiler collects the launches that a device is given while it is among the device's.
type profiler struct{ launches []ProfiledLaunch }

// Profile runs f, and then the kernels that were enqueued on the emulator meanwhile. It returns them in that order.
// Its wait orders nothing, so a missing Wait is still found.
func (d *Device) Profile(f func() error) ([]ProfiledLaunch, error) {
	p := new(profiler)
	if err := d.collect(p, f); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range p.launches {
		l.end.stream.runUntil(l.end.tick)
	}
	if err := d.stickyFault(backend.Program); err != nil {
		return nil, err
	}
	return p.launches, nil
}

func (d *Device) collect(p *profiler, f func() error) error {
	d.mu.Lock()
	d.profilers = append(d.profilers, p)
	d.mu.Unlock()
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.profilers = slices.DeleteFunc(d.profilers, func(other *profiler) bool { return other == p })
	}()
	return f()
}

// profiled returns the work to enqueue next on s in the place of w: for a kernel that is to be profiled, one that counts.
func (s *stream) profiled(w *work) *work {
	if len(s.dev.profilers) == 0 || w.kernel == nil {
		return w
	}
	counting, launch := *w, w.kernel.launch
	launch.Profile = interp.Profile{}
	counting.run = func() ([]access, *backend.Error) { return s.dev.runKernel(w, w.kernel.function, launch) }
	for _, p := range s.dev.profilers {
		p.launches = append(p.launches, ProfiledLaunch{demangle.Name(w.kernel.function.name), launch.Profile, mark{stream: s, tick: s.enqueued + 1}})
	}
	return &counting
}
