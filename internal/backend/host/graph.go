package host

import "github.com/purecuda/purecuda/internal/backend"

// A capture is the work that a stream has recorded.
type capture struct {
	id    uint64
	works []*work
	after []func() // see AfterGraph
}

// drop gives up the recorded work, whose last launch ends at the mark.
func (c *capture) drop(last mark) {
	if c == nil || len(c.after) == 0 {
		return
	}
	go func() {
		if s := last.stream; s != nil {
			s.dev.mu.Lock()
			s.runUntil(last.tick)
			s.dev.mu.Unlock()
		}
		for _, f := range c.after {
			go f()
		}
	}()
}

type graph struct {
	*capture
	last mark // the end of the latest launch
}

func (d *Device) BeginCapture(handle backend.Stream) error {
	return d.call(d.with(handle, func(s *stream) error {
		s.capture = &capture{id: uint64(newHandle())}
		return nil
	}))
}

func (d *Device) EndCapture(handle backend.Stream, reuse backend.Graph) (backend.Graph, error) {
	defer d.AbortCapture(handle)
	err := d.call(d.with(handle, func(s *stream) error {
		if reuse == 0 {
			reuse = backend.Graph(newHandle())
			d.graphs[reuse] = new(graph)
		}
		g := d.graphs[reuse]
		g.drop(g.last)
		g.capture, s.capture = s.capture, nil
		return nil
	}))
	return reuse, err
}

func (d *Device) AbortCapture(handle backend.Stream) {
	_ = d.release(d.with(handle, func(s *stream) error { // the caller has the stream
		s.capture.drop(mark{})
		s.capture = nil
		return nil
	}))
}

func (d *Device) CaptureID(handle backend.Stream) (id uint64, err error) {
	err = d.release(d.with(handle, func(s *stream) error {
		if s.capture != nil {
			id = s.capture.id
		}
		return nil
	}))
	return id, err
}

func (d *Device) AfterGraph(handle backend.Stream, f func()) error {
	return d.call(d.with(handle, func(s *stream) error {
		if s.capture == nil {
			return failure(backend.InvalidValue, "the stream's capture has ended")
		}
		s.capture.after = append(s.capture.after, f)
		return nil
	}))
}

func (d *Device) LaunchGraph(handle backend.Graph, on backend.Stream) error {
	return d.call(d.with(on, func(s *stream) error {
		g, err := lookup(d.graphs, handle, "a graph")
		if err != nil {
			return err
		}
		if g.last.stream != nil {
			s.wait(g.last)
		}
		for _, w := range g.works {
			s.submit(w)
		}
		g.last = s.mark()
		return nil
	}))
}

func (d *Device) DestroyGraph(handle backend.Graph) error {
	return d.release(func() error {
		if g := d.graphs[handle]; g != nil {
			g.drop(g.last)
		}
		delete(d.graphs, handle)
		return nil
	})
}
