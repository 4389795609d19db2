package host

import "github.com/purecuda/purecuda/internal/backend"

type graph struct {
	works []*work
	last  mark // the end of the latest launch
}

func (d *Device) BeginCapture(handle backend.Stream) error {
	return d.call(d.with(handle, func(s *stream) error {
		s.captured = new([]*work)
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
		d.graphs[reuse].works = *s.captured
		return nil
	}))
	return reuse, err
}

func (d *Device) AbortCapture(handle backend.Stream) {
	_ = d.release(d.with(handle, func(s *stream) error { // the caller has the stream
		s.captured = nil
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
		delete(d.graphs, handle)
		return nil
	})
}
