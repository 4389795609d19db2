package core

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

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
		const leastPiece, mostPiece = 256 << 10, 2 << 20 // larger ones fall out of the cache before the bus takes them
		ring = &st.dev.bulk
		workers = min(mostWorkers(), max(1, size/(2*leastPiece)))
		pieceBytes = min(ring.slotBytes, mostPiece, max(leastPiece, size/(2*workers)))
	}
	// Rings belong to the host: with pinned memory on the other side, they would only add a copy.
	if pieceBytes == 0 || t.Dst.Host != nil && t.Src.Host != nil {
		return st.direct(t, w)
	}
	p := cut(t, pieceBytes)
	if ran, err := ring.share(workers, &p.dealer, func(slots []*slot) error { return work(p, slots) }); ran || err != nil {
		return err
	}
	return st.direct(t, w)
}

// pieces deals out a transfer in rectangles of a bounded size, to any number of goroutines.
type pieces struct {
	dealer
	whole         backend.Transfer
	width, height int // of a full piece
	across        int // pieces in one run
}

func cut(t backend.Transfer, bytes int) *pieces {
	p := &pieces{whole: t, width: min(t.Width, bytes), height: max(1, bytes/t.Width)}
	p.across = (t.Width + p.width - 1) / p.width
	p.count = p.across * ((t.Height + p.height - 1) / p.height)
	return p
}

func (p *pieces) next() (backend.Transfer, bool) {
	i, ok := p.deal()
	if !ok {
		return backend.Transfer{}, false
	}
	t := p.whole
	x, y := i%p.across*p.width, i/p.across*p.height
	t.Dst, t.Src = t.Dst.Skip(y*t.Dst.Pitch+x), t.Src.Skip(y*t.Src.Pitch+x)
	t.Width, t.Height = min(p.width, t.Width-x), min(p.height, t.Height-y)
	return t, true
}

// through splits t into a transfer into a dense buffer, and one out of it.
func through(t backend.Transfer, buffer backend.Side) (in, out backend.Transfer) {
	buffer.Pitch = t.Width
	in, out = t, t
	in.Dst, out.Src = buffer, buffer
	return flatten(in), flatten(out)
}
