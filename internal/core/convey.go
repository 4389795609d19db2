package core

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/errs"
)

// A Piece is a rectangle of a matrix on the host, on its way to or from the device.
type Piece struct {
	Row, Col, Rows, Cols int

	host Matrix
	up   bool
	slot *slot // holds the piece, unless it is copied as any other memory is
}

// Copy enqueues on s the copy between the piece and a dense matrix of its shape on the device.
func (p Piece) Copy(s *Stream, device Matrix) error {
	switch {
	case p.slot == nil && p.up:
		return Copy(s, device, p.host)
	case p.slot == nil:
		return Copy(s, p.host, device)
	}
	c, err := beginWith(s, []Use{{Mem: device.Mem, Access: Access(p.up)}})
	if err != nil {
		return err
	}
	defer c.end()
	_, far := p.legs(side(device))
	return p.slot.send(c.st, far)
}

// legs returns the piece's copies between the host and its slot, and between that and the device.
func (p Piece) legs(device backend.Side) (near, far backend.Transfer) {
	t := backend.Transfer{Dst: device, Src: side(p.host), Width: p.Rows * p.host.Elem, Height: p.Cols}
	if p.up {
		return through(t, p.slot.side())
	}
	t.Dst, t.Src = t.Src, t.Dst
	far, near = through(t, p.slot.side())
	return near, far
}

// StageBytes returns the size of the largest piece of plain memory that Convey moves at full speed.
func (d *Device) StageBytes() int { return d.bulk.slotBytes }

// Convey is a copy to (up) or from the device, for a caller that has work to enqueue with every piece. It cuts host,
// which is not empty, into pieces of at most rows by cols and calls carry for each, perhaps from several goroutines.
// carry must call the piece's Copy once, with any stream of the device. Plain memory is done with on return.
func (d *Device) Convey(host Matrix, up bool, rows, cols int, carry func(Piece) error) error {
	c := conveyor{host: host, up: up, rows: rows, cols: cols, down: (host.Rows + rows - 1) / rows, carry: carry}
	c.count = c.down * ((host.Cols + cols - 1) / cols)
	if bytes := rows * cols * host.Elem; !host.Mem.IsPlain() || bytes > d.StageBytes() || bytes <= smallSlotBytes {
		return c.work([]*slot{nil})
	}
	workers := min(maxWorkers, runtime.GOMAXPROCS(0))
	slots, err := d.bulk.take(min(2*workers, c.count))
	if err != nil {
		return err
	}
	if len(slots) == 0 {
		return c.work([]*slot{nil})
	}
	defer d.bulk.put(slots)
	failures := make([]error, min(workers, len(slots)))
	var wg sync.WaitGroup
	for k := range failures {
		wg.Go(func() { failures[k] = c.work(slots[k*len(slots)/len(failures) : (k+1)*len(slots)/len(failures)]) })
	}
	wg.Wait()
	return errs.First(failures...)
}

// A conveyor deals out pieces to any number of goroutines.
type conveyor struct {
	host        Matrix
	up          bool
	rows, cols  int // of a full piece
	down, count int // pieces in a column, and in all
	carry       func(Piece) error
	dealt       atomic.Int64
}

func (c *conveyor) work(slots []*slot) error {
	for turn := 0; ; turn++ {
		i := int(c.dealt.Add(1) - 1)
		if i >= c.count {
			return nil
		}
		p := Piece{Row: i % c.down * c.rows, Col: i / c.down * c.cols, up: c.up, slot: slots[turn%len(slots)]}
		p.Rows, p.Cols = min(c.rows, c.host.Rows-p.Row), min(c.cols, c.host.Cols-p.Col)
		p.host = c.host.Sub(p.Row, p.Col, p.Rows, p.Cols)
		if err := c.move(p); err != nil {
			c.dealt.Store(int64(c.count))
			return err
		}
	}
}

func (c *conveyor) move(p Piece) error {
	if p.slot == nil {
		return c.carry(p)
	}
	near, _ := p.legs(backend.Side{})
	if p.up {
		if err := p.slot.wait(backend.Library); err != nil {
			return err
		}
		copyOnHost(near)
		return c.carry(p)
	}
	if err := errs.First(c.carry(p), p.slot.wait(backend.Program)); err != nil {
		return err
	}
	copyOnHost(near)
	return nil
}
