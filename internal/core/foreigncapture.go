package core

import (
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
)

// A foreignCapture is a graph that the owner of a borrowed stream is capturing on it. Our calls become part of that
// graph. They go to a stand-in stream with a recording of its own, which holds their memory until the graph is gone.
type foreignCapture struct {
	mu      sync.Mutex
	id      uint64
	standIn *stream
}

// current returns the borrowed stream, or while that is capturing, its stand-in.
func (st *stream) current() (*stream, error) {
	id, err := st.dev.be.CaptureID(st.handle)
	if id == 0 || err != nil {
		return st, err
	}
	f := &st.foreign
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.id != id {
		rec := newRecording()
		rec.foreign = true
		if err := st.dev.be.AfterGraph(st.handle, rec.release); err != nil {
			return nil, err
		}
		f.id, f.standIn = id, &stream{handle: st.handle, capture: rec, standsFor: st, ctx: st.ctx}
		f.standIn.dev = st.dev
	}
	return f.standIn, nil
}

// base returns the stream that st stands for, which is usually st.
func (st *stream) base() *stream {
	if st.standsFor != nil {
		return st.standsFor
	}
	return st
}

// waitReady waits on the host for r's allocation and first contents. It is for another library's graph,
// whose launches we do not see and so cannot order behind those.
func (r *resource) waitReady() error {
	if r.ready == 0 {
		return nil
	}
	return r.dev.be.SyncEvent(r.ready, backend.Program)
}
