package core

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/backend"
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

// StageBytes returns the size of the largest piece of plain memory that PipelinedCopy moves at full speed.
func (d *Device) StageBytes() int { return d.bulk.slotBytes }

// PipelinedCopy is a copy to (up) or from the device, for a caller that has work to enqueue with every piece. It cuts host,
// which is not empty, into pieces of at most rows by cols and calls carry for each, perhaps from several goroutines.
// carry must call the piece's Copy once, with any stream of the device. Plain memory is done with on return.
func (d *Device) PipelinedCopy(host Matrix, up bool, rows, cols int, carry func(Piece) error) error {
	c := conveyor{host: host, up: up, rows: rows, cols: cols, down: (host.Rows + rows - 1) / rows, carry: carry}
	c.count = c.down * ((host.Cols + cols - 1) / cols)
	if bytes := rows * cols * host.Elem; host.Mem.IsPageable() && smallSlotBytes < bytes && bytes <= d.StageBytes() {
		if ran, err := d.bulk.share(mostWorkers(), &c.dealer, c.work); ran || err != nil {
			return err
		}
	}
	return c.work([]*slot{nil})
}

// A conveyor deals out pieces to any number of goroutines.
type conveyor struct {
	dealer
	host       Matrix
	up         bool
	rows, cols int // of a full piece
	down       int // pieces in a column
	carry      func(Piece) error
}

func (c *conveyor) work(slots []*slot) error {
	for turn := 0; ; turn++ {
		i, ok := c.deal()
		if !ok {
			return nil
		}
		p := Piece{Row: i % c.down * c.rows, Col: i / c.down * c.cols, up: c.up, slot: slots[turn%len(slots)]}
		p.Rows, p.Cols = min(c.rows, c.host.Rows-p.Row), min(c.cols, c.host.Cols-p.Col)
		p.host = c.host.Sub(p.Row, p.Col, p.Rows, p.Cols)
		if err := c.move(p); err != nil {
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
	if err := cmp.Or(c.carry(p), p.slot.wait(backend.Program)); err != nil {
		return err
	}
	copyOnHost(near)
	return nil
}
