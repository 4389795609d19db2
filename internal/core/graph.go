package core

import (
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A recording is what a captured graph needs at each launch.
type recording struct {
	mu     sync.Mutex
	held   map[*resource]bool
	checks []deferredCheck
}

// keep holds r, which the caller holds, for as long as the recording lasts.
func (rec *recording) keep(r *resource) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if !rec.held[r] {
		r.retain()
		rec.held[r] = true
	}
}

func (rec *recording) checkLater(a deferredCheck) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if !slices.Contains(rec.checks, a) {
		rec.checks = append(rec.checks, a)
	}
}

// release lets go of the resources. Each lists the streams that launched the graph among its users.
func (rec *recording) release() {
	for r := range rec.held {
		r.release()
	}
}

// A Graph is recorded work that can be launched many times.
type Graph struct {
	owner
	g *graph
}

type graph struct {
	mu     sync.Mutex // the driver allows one call at a time on a graph
	handle backend.Graph
	rec    *recording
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
		return d.be.DestroyGraph(g.handle)
	}}, description{noun: "a graph"})
	d.registry.add(&made.owner)
	return made, nil
}

// capture records new work for g. If that fails, or record panics, g is as it was.
func (g *graph) capture(d *Device, record func(*Stream) error) error {
	if record == nil {
		return errs.New(errs.Argument, "the function is nil")
	}
	handle, err := d.be.NewStream(0)
	if err != nil {
		return err
	}
	defer d.be.DestroyStream(handle) //nolint:errcheck // it ran nothing
	if err := d.be.BeginCapture(handle); err != nil {
		return err
	}
	spare := &recording{held: map[*resource]bool{}}
	defer func() { spare.release() }()
	if err := d.runRecorder(&stream{handle: handle, capture: spare}, record); err != nil {
		return err
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	made, err := d.be.EndCapture(handle, g.handle)
	if err != nil {
		return err
	}
	if g.handle == 0 {
		g.rec = new(recording)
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
	st, err := s.enterNotCapturing("the launch of a graph")
	if err != nil {
		return err
	}
	defer st.leave()
	if st.dev != g.r.dev {
		return errs.New(errs.WrongDevice, "the graph was recorded on %s, but the stream is on %s", g.r.dev.name, st.dev.name)
	}
	g.g.mu.Lock()
	defer g.g.mu.Unlock()
	rec := g.g.rec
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
	if err := st.dev.be.LaunchGraph(g.g.handle, st.handle); err != nil {
		return err
	}
	for _, a := range rec.checks {
		st.checkLater(a.set, a.errorSlot)
	}
	return nil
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
