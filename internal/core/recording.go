package core

import (
	"sync"

	"github.com/purecuda/purecuda/internal/base/elem"
)

// A recording is what a captured graph needs at each launch.
type recording struct {
	foreign bool // another library launches the graph
	tally   tally

	mu            sync.Mutex
	held          map[*resource]bool
	before, after []func(*stream) // run around each launch

	// The graph's kernels have a slot of their own, which each launch points at the queue of its stream.
	slotMu   sync.Mutex
	slot     uint64
	mayPanic bool
}

func newRecording() *recording { return &recording{held: map[*resource]bool{}} }

// keep holds r, which the caller holds, for as long as the recording lasts.
func (rec *recording) keep(r *resource) error {
	rec.mu.Lock()
	known := rec.held[r]
	if !known {
		r.retain()
		rec.held[r] = true
	}
	rec.mu.Unlock()
	if rec.foreign {
		return r.waitReady()
	}
	return nil
}

// atLaunch adds functions, either of which may be nil, to run before and after each launch is enqueued.
func (rec *recording) atLaunch(before, after func(*stream)) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if before != nil {
		rec.before = append(rec.before, before)
	}
	if after != nil {
		rec.after = append(rec.after, after)
	}
}

func (rec *recording) errorSlot(d *Device, panics bool) (uint64, error) {
	rec.slotMu.Lock()
	defer rec.slotMu.Unlock()
	rec.mayPanic = rec.mayPanic || panics
	if rec.slot != 0 {
		return rec.slot, nil
	}
	a, err := Allocate(d.side, Request{Size: elem.Size[errorSlot](), internal: true})
	if err != nil {
		return 0, err
	}
	defer a.Free() // the recording keeps it
	rec.slot = a.addr
	return rec.slot, rec.keep(a.r)
}

// release lets go of the resources. Each lists the streams that launched the graph among its users.
func (rec *recording) release() {
	rec.mu.Lock()
	held := rec.held
	rec.held = map[*resource]bool{}
	rec.mu.Unlock()
	for r := range held {
		r.release()
	}
}
