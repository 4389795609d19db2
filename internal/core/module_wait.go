package core

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
)

// waitBeforeLoad comes before a call that loads code. A driver makes that call wait for all the work that is running,
// and holds up every stream meanwhile. Waiting for that work here first holds up nobody else.
// It gives up after a while, in case that work is itself waiting for the caller.
func (d *Device) waitBeforeLoad() {
	const longest = 5 * time.Second
	if !d.traits.StallsStreams {
		return
	}
	busy := d.busyStreams()
	if len(busy) == 0 {
		return
	}
	var left atomic.Int64
	for _, st := range busy {
		if !st.capturedByOthers() {
			left.Add(1)
			st.afterWork(backend.Background, func(bool) { left.Add(-1) })
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), longest)
	defer cancel()
	_ = backend.Poll(ctx, func() (bool, error) { return left.Load() == 0, nil }) // the load goes ahead in any case
}

// capturedByOthers reports whether another library is capturing on the raw handle of a stream of ours.
func (st *stream) capturedByOthers() bool {
	st.life.RLock()
	defer st.life.RUnlock()
	if st.destroyed {
		return false
	}
	id, err := st.dev.be.CaptureID(st.handle)
	return id != 0 || err != nil
}
