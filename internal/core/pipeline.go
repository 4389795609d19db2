package core

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// One core may copy at a fifteenth of the rate of the bus, so a large copy takes many, with two buffers each.
// With buffers of 4 MiB and the small ones, that is 128 MiB.
const maxWorkers = 15

func mostWorkers() int { return min(maxWorkers, runtime.GOMAXPROCS(0)) }

// A pipeline copies between pageable memory and a device, in pieces that pass through pinned staging buffers.
// Each worker has two buffers, so that it fills or empties one while the bus moves the other.
type pipeline struct {
	ctx    context.Context // cuts the copy short
	pieces *pieceGrid
	upload bool
	// enqueue gives a stream the copy between a piece on the device and the staging buffer.
	enqueue func(p piece, onBus backend.Transfer, b *stagingBuffer) error
}

// upload copies from pageable memory. It returns once that has been read, which may be before the stream gets there.
func (st *stream) upload(t backend.Transfer) error { return st.copyPageable(t, true) }

// download copies to pageable memory, and returns when the data is there.
func (st *stream) download(t backend.Transfer) error { return st.copyPageable(t, false) }

// copyPageable never waits for the buffers of another copy, whose stream may be held up:
// without buffers, it leaves the copy to the back end.
func (st *stream) copyPageable(t backend.Transfer, upload bool) error {
	size := t.Width * t.Height
	pool, workers, pieceBytes := &st.dev.smallBuffers, 1, size
	if size > pool.bufferBytes {
		const leastPiece, mostPiece = 256 << 10, 2 << 20 // larger ones fall out of the cache before the bus takes them
		pool = &st.dev.largeBuffers
		workers = min(mostWorkers(), max(1, size/(2*leastPiece)))
		pieceBytes = min(pool.bufferBytes, mostPiece, max(leastPiece, size/(2*workers)))
	}
	// With pinned memory on the other side, staging would only add a copy.
	if (t.Dst.Host == nil || t.Src.Host == nil) && (pool == &st.dev.smallBuffers || st.gainsFromStaging(upload)) {
		p := pipeline{st.ctx, splitBySize(t, pieceBytes), upload, func(_ piece, onBus backend.Transfer, b *stagingBuffer) error {
			return b.enqueue(st, onBus)
		}}
		if ran, err := p.run(pool, workers); ran || err != nil {
			return err
		}
	}
	if upload {
		return st.copyUnstaged(t, backend.Library)
	}
	return st.copyUnstaged(t, backend.Program)
}

// gainsFromStaging is for a large copy. The CPU reads pageable memory itself, and stages only so as not to wait.
func (st *stream) gainsFromStaging(upload bool) bool {
	if !st.dev.RunsGo() {
		return true
	}
	idle, _ := st.dev.be.StreamDone(st.handle, backend.Probe)
	return upload && !idle
}

// run copies all pieces on up to that many goroutines. It runs nothing if the pool has no free buffer.
func (p *pipeline) run(pool *stagingPool, workers int) (ran bool, err error) {
	buffers, err := pool.take(min(2*workers, p.pieces.count))
	if len(buffers) == 0 {
		return false, err
	}
	defer pool.put(buffers)
	failures := make([]error, min(workers, len(buffers)))
	work := func(k int) {
		n := len(failures)
		if failures[k] = p.work(pool, buffers[k*len(buffers)/n:(k+1)*len(buffers)/n]); failures[k] != nil {
			p.pieces.stop()
		}
	}
	var wg sync.WaitGroup
	for k := 1; k < len(failures); k++ {
		wg.Go(func() { work(k) })
	}
	work(0)
	wg.Wait()
	return true, cmp.Or(failures...)
}

// work copies pieces through one or two buffers in turn, until none is left.
func (p *pipeline) work(pool *stagingPool, buffers []*stagingBuffer) error {
	var unload [2]backend.Transfer // of a download: what is still to be taken out of each buffer
	for i, idle := 0, 0; idle < len(buffers); i = (i + 1) % len(buffers) {
		b := buffers[i]
		if unload[i].Width > 0 {
			if err := b.wait(p.ctx, backend.Program); err != nil {
				return err
			}
			copyOnHost(unload[i])
			unload[i].Width = 0
		}
		next, ok := p.pieces.next()
		if !ok {
			idle++
			continue
		}
		err := p.ctx.Err()
		if p.upload && err == nil {
			err = pool.makeFree(p.ctx, &buffers[i])
		}
		if err != nil {
			return err
		}
		b = buffers[i]
		in, out := through(next.Transfer, b.side())
		onBus := in
		if p.upload {
			copyOnHost(in)
			onBus = out
		} else {
			unload[i] = out
		}
		if err := p.enqueue(next, onBus, b); err != nil {
			return err
		}
	}
	return nil
}

func copyOnHost(t backend.Transfer) {
	hostmem.Copy(t.Dst.Host, t.Dst.Pitch, t.Src.Host, t.Src.Pitch, t.Width, t.Height)
}

// through splits t into a transfer into a dense buffer, and one out of it.
func through(t backend.Transfer, buffer backend.Side) (in, out backend.Transfer) {
	buffer.Pitch = t.Width
	in, out = t, t
	in.Dst, out.Src = buffer, buffer
	return flatten(in), flatten(out)
}

// A pieceGrid cuts a transfer into rectangles, and hands each to one of any number of goroutines.
type pieceGrid struct {
	whole         backend.Transfer
	width, height int // of a full piece
	across, count int // pieces in one run, and in all
	taken         atomic.Int64
}

// A piece is the part of a transfer that starts at byte x of run y.
type piece struct {
	backend.Transfer
	x, y int
}

func split(t backend.Transfer, width, height int) *pieceGrid {
	g := &pieceGrid{whole: t, width: width, height: height, across: intmath.CeilDiv(t.Width, width)}
	g.count = g.across * intmath.CeilDiv(t.Height, height)
	return g
}

func splitBySize(t backend.Transfer, bytes int) *pieceGrid {
	return split(t, min(t.Width, bytes), max(1, bytes/t.Width))
}

func (g *pieceGrid) next() (piece, bool) {
	i := int(g.taken.Add(1) - 1)
	if i >= g.count {
		return piece{}, false
	}
	p := piece{g.whole, i % g.across * g.width, i / g.across * g.height}
	p.Dst, p.Src = p.Dst.Skip(p.y*p.Dst.Pitch+p.x), p.Src.Skip(p.y*p.Src.Pitch+p.x)
	p.Width, p.Height = min(g.width, p.Width-p.x), min(g.height, p.Height-p.y)
	return p, true
}

// stop makes next hand out no more pieces.
func (g *pieceGrid) stop() { g.taken.Store(int64(g.count)) }
