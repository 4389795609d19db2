package core

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/errs"
	"github.com/purecuda/purecuda/internal/hostmem"
)

// One core copies at about a sixth of the rate of the bus, so a large copy takes several, with two slots each.
const maxWorkers = 12

// upload copies from plain memory. It returns once that has been read, which may be before the stream gets there.
func (st *stream) upload(t backend.Transfer) error {
	return st.stage(t, backend.Library, func(p *pieces, slots []*slot) error {
		for i := 0; ; i++ {
			t, ok := p.next()
			if !ok {
				return nil
			}
			sl := slots[i%len(slots)]
			if err := sl.wait(backend.Library); err != nil {
				return err
			}
			in, out := through(t, sl.side())
			copyOnHost(in)
			if err := sl.send(st, out); err != nil {
				return err
			}
		}
	})
}

// download copies to plain memory, and returns when it is there.
func (st *stream) download(t backend.Transfer) error {
	return st.stage(t, backend.Program, func(p *pieces, slots []*slot) error {
		var due [2]backend.Transfer // what is to be taken out of each slot
		for i, idle := 0, 0; idle < len(slots); i = (i + 1) % len(slots) {
			sl := slots[i]
			if due[i].Width > 0 {
				if err := sl.wait(backend.Program); err != nil {
					return err
				}
				copyOnHost(due[i])
				due[i].Width = 0
			}
			t, ok := p.next()
			if !ok {
				idle++
				continue
			}
			var in backend.Transfer
			in, due[i] = through(t, sl.side())
			if err := sl.send(st, in); err != nil {
				return err
			}
		}
		return nil
	})
}

func copyOnHost(t backend.Transfer) {
	hostmem.Copy(t.Dst.Host, t.Dst.Pitch, t.Src.Host, t.Src.Pitch, t.Width, t.Height)
}

// stage runs workers that pass the pieces of t through pinned slots. It never waits for the slots of another
// copy, whose stream may be held up: without slots, it leaves the copy to the back end.
func (st *stream) stage(t backend.Transfer, w backend.Waiter, work func(*pieces, []*slot) error) error {
	size := t.Width * t.Height
	ring, workers, pieceBytes := &st.dev.small, 1, size
	if size > ring.slotBytes {
		const leastPiece = 256 << 10
		ring = &st.dev.bulk
		workers = min(maxWorkers, runtime.GOMAXPROCS(0), max(1, size/(2*leastPiece)))
		pieceBytes = min(ring.slotBytes, max(leastPiece, size/(2*workers)))
	}
	// Rings belong to the host: with pinned memory on the other side, they would only add a copy.
	if pieceBytes == 0 || t.Dst.Host != nil && t.Src.Host != nil {
		return st.direct(t, w)
	}
	p := cut(t, pieceBytes)
	slots, err := ring.take(min(2*workers, p.count))
	if err != nil {
		return err
	}
	if len(slots) == 0 {
		return st.direct(t, w)
	}
	defer ring.put(slots)

	workers = min(workers, len(slots))
	failures := make([]error, workers)
	run := func(k int) {
		if failures[k] = work(p, slots[k*len(slots)/workers:(k+1)*len(slots)/workers]); failures[k] != nil {
			p.stop()
		}
	}
	var wg sync.WaitGroup
	for k := 1; k < workers; k++ {
		wg.Go(func() { run(k) })
	}
	run(0)
	wg.Wait()
	return errs.First(failures...)
}

// pieces deals out a transfer in rectangles of a bounded size, to any number of goroutines.
type pieces struct {
	whole         backend.Transfer
	width, height int // of a full piece
	across, count int // pieces in one run, and in all
	dealt         atomic.Int64
}

func cut(t backend.Transfer, bytes int) *pieces {
	p := &pieces{whole: t, width: min(t.Width, bytes), height: max(1, bytes/t.Width)}
	p.across = (t.Width + p.width - 1) / p.width
	p.count = p.across * ((t.Height + p.height - 1) / p.height)
	return p
}

func (p *pieces) next() (backend.Transfer, bool) {
	i := int(p.dealt.Add(1) - 1)
	if i >= p.count {
		return backend.Transfer{}, false
	}
	t := p.whole
	x, y := i%p.across*p.width, i/p.across*p.height
	t.Dst, t.Src = t.Dst.Skip(y*t.Dst.Pitch+x), t.Src.Skip(y*t.Src.Pitch+x)
	t.Width, t.Height = min(p.width, t.Width-x), min(p.height, t.Height-y)
	return t, true
}

func (p *pieces) stop() { p.dealt.Store(int64(p.count)) }

// through splits t into a transfer into a dense buffer, and one out of it.
func through(t backend.Transfer, buffer backend.Side) (in, out backend.Transfer) {
	buffer.Pitch = t.Width
	in, out = t, t
	in.Dst, out.Src = buffer, buffer
	return flatten(in), flatten(out)
}
