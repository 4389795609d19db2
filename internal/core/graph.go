package core

import (
	"context"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Graph is recorded work that can be launched many times.
type Graph struct {
	owner
	g *graph
}

type graph struct {
	mu     sync.Mutex // the driver allows one call at a time on a graph
	handle backend.Graph
	rec    *recording
	last   backend.Event // follows the latest launch, if the graph has an error slot
}

var (
	errNilGraph    = errs.New(errs.Argument, "the graph is nil or was not made by Device.Capture")
	errGraphClosed = errs.New(errs.Closed, "the graph is closed")
)

// Capture records the work that record gives to its stream.
func (d *Device) Capture(record func(*Stream) error) (*Graph, error) {
	if err := d.Start(); err != nil {
		return nil, err
	}
	g := new(graph)
	if err := g.capture(d, record); err != nil {
		return nil, err
	}
	made := &Graph{g: g}
	made.adopt(&resource{dev: d, dispose: func(r *resource) error {
		defer r.finish()
		defer g.rec.release()
		d.recycle(g.last)
		return d.be.DestroyGraph(g.handle)
	}}, description{noun: "a graph"})
	d.registry.add(&made.owner)
	return made, nil
}

// capture records new work for g. If that fails, or record panics, g is as it was.
func (g *graph) capture(d *Device, record func(*Stream) error) error {
	if record == nil {
		return errNilFunction
	}
	handle, err := d.be.NewStream(0)
	if err != nil {
		return err
	}
	defer d.be.DestroyStream(handle) //nolint:errcheck // it ran nothing
	if err := d.be.BeginCapture(handle); err != nil {
		return err
	}
	spare := newRecording()
	defer func() { spare.release() }()
	if err := d.runRecorder(&stream{handle: handle, capture: spare, ctx: context.Background()}, record); err != nil {
		return err
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	made, err := d.be.EndCapture(handle, g.handle)
	if err != nil {
		return err
	}
	if g.handle == 0 {
		g.rec = newRecording()
	} else if made != g.handle {
		_ = d.be.DestroyGraph(g.handle) // the update has been made
	}
	g.handle, g.rec, spare = made, spare, g.rec
	return nil
}

// runRecorder lends st to record, and aborts the capture unless that succeeds.
func (d *Device) runRecorder(st *stream, record func(*Stream) error) (err error) {
	s := d.adoptStream(st, untracked)
	returned := false
	defer func() {
		_, _ = s.close()   // disposing of a recording stream cannot fail
		st.finished.Wait() // for calls on other goroutines
		if !returned || err != nil {
			d.be.AbortCapture(st.handle)
		}
	}()
	err = record(s)
	returned = true
	return err
}

func (g *Graph) enter() error {
	if g == nil || g.g == nil {
		return errNilGraph
	}
	if !g.hold() {
		return errGraphClosed
	}
	return nil
}

// Update replaces the graph's work by a new recording.
func (g *Graph) Update(record func(*Stream) error) error {
	if err := g.enter(); err != nil {
		return err
	}
	defer g.r.release()
	return g.g.capture(g.r.dev, record)
}

// Launch enqueues the graph's work on s.
func (g *Graph) Launch(s *Stream) error {
	if err := g.enter(); err != nil {
		return err
	}
	defer g.r.release()
	c, err := begin(s)
	if err != nil {
		return err
	}
	defer c.end()
	if err := c.st.refuseInCapture("the launch of a graph"); err != nil {
		return err
	}
	if c.st.dev != g.r.dev {
		return errs.New(errs.WrongDevice, "the graph was recorded on %s, but the stream is on %s", g.r.dev.name, c.st.dev.name)
	}
	return g.g.launch(c)
}

func (g *graph) launch(c *call) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	st, rec := c.st, g.rec
	defer func() {
		for r := range rec.held {
			r.used(st)
		}
	}()
	for r := range rec.held {
		if err := r.addUser(st); err != nil {
			return err
		}
	}
	if rec.slot != 0 {
		if err := g.pointSlotAt(c); err != nil {
			return err
		}
		defer g.recordLaunch(st)
	}
	for _, f := range rec.before {
		f(st)
	}
	if err := st.dev.be.LaunchGraph(g.handle, st.handle); err != nil {
		return err
	}
	st.tally().add(&rec.tally)
	for _, f := range rec.after {
		f(st)
	}
	return nil
}

// pointSlotAt makes the graph's kernels report to the call's stream, once the launch before has ended.
// The driver would make this launch wait for that one anyway.
func (g *graph) pointSlotAt(c *call) error {
	m, err := c.useErrorQueue(g.rec.mayPanic)
	if err == nil && g.last != 0 {
		err = c.st.dev.be.Wait(c.st.handle, g.last)
	}
	if err != nil {
		return err
	}
	return m.resetSlot(c.st, g.rec.slot)
}

func (g *graph) recordLaunch(st *stream) {
	st.dev.recycle(g.last)
	var err error
	if g.last, err = st.record(); err != nil {
		_ = st.waitIdle(backend.BackgroundThenNotify) // a fault shows in the next call
	}
}

// Handle returns the back end's handle, or 0 if the graph is closed.
func (g *Graph) Handle() backend.Graph {
	if g.enter() != nil {
		return 0
	}
	defer g.r.release()
	g.g.mu.Lock()
	defer g.g.mu.Unlock()
	return g.g.handle
}

// Close releases the graph. Launches in flight finish.
func (g *Graph) Close() error {
	if g == nil || g.g == nil {
		return errNilGraph
	}
	wasOpen, err := g.close()
	if !wasOpen {
		return errGraphClosed
	}
	return err
}
