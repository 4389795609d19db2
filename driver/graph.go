package driver

import (
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Graph is recorded work that one call launches again and again, for much less than its single launches cost.
//
// It holds the memory and the modules that the work uses, even if they are freed or closed,
// until it is closed and its launches have ended.
type Graph core.Graph

func (g *Graph) core() *core.Graph { return (*core.Graph)(g) }

// Capture returns, as a graph, the work that record enqueues on s. None of it runs yet.
// The stream is private, so no other goroutine's work joins the graph, and it is closed when record returns.
// Work that record gives to any other stream runs at once, and is not part of the graph.
//
// What needs the host or another stream is refused there with [ErrUnsupported]: Sync, events, host functions,
// copies with plain slices, and a Mirror. Memory that record allocates is ordinary memory: it is made
// and zeroed once, not at each launch.
func (d *Device) Capture(record func(s *Stream) error) (*Graph, error) {
	g, err := d.core().Capture(coreFunc(record))
	return (*Graph)(g), errs.In("driver.Capture", err)
}

func coreFunc(f func(*Stream) error) func(*core.Stream) error {
	if f == nil {
		return nil
	}
	return func(s *core.Stream) error { return f((*Stream)(s)) }
}

// Launch enqueues the graph's work on s. Launches of one graph never overlap.
func (g *Graph) Launch(s *Stream) error { return s.result("Graph.Launch", g.core().Launch(s.core())) }

// Update records the graph anew, as [Device.Capture] does. That is cheaper than a new graph if only arguments
// and sizes differ. Launches in flight keep the old work, and so does the graph if Update fails.
func (g *Graph) Update(record func(s *Stream) error) error {
	return errs.In("Graph.Update", g.core().Update(coreFunc(record)))
}

// Close releases the graph without waiting. Launches in flight still run.
func (g *Graph) Close() error { return errs.In("Graph.Close", g.core().Close()) }
