package gpu

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// A stagingBuffer is device memory through which pieces pass one after the other, and the stream that orders them.
// With two, one piece is transposed while another is copied.
type stagingBuffer struct {
	s   *core.Stream
	mem core.Window
}

// A rowsCopy is the operands of CopyRows.
type rowsCopy struct {
	m, host core.Matrix
	up      bool
}

// CopyRows uploads (up) the transpose of host to m, or downloads the transpose of m to host. host is cut into
// pieces, each of which passes through a staging buffer on the device.
func CopyRows(s *core.Stream, m, host core.Matrix, up bool) error {
	c := rowsCopy{m, host, up}
	rows, cols := c.pieceShape(s.Device())
	bytes := intmath.RoundUp(rows*cols*c.m.Elem, lineBytes)
	buffers := make([]stagingBuffer, 2)
	if rows == c.host.Rows && cols == c.host.Cols || s.Capturing() {
		buffers = buffers[:1]
	}
	staging, err := core.Allocate(s, core.Request{Size: len(buffers) * bytes})
	if err != nil {
		return errs.In("staging memory", err)
	}
	for k := range buffers {
		buffers[k].s, buffers[k].mem = s, staging.Window().Sub(k*bytes, bytes)
	}
	pieces := 0
	copyAll := func() error {
		return core.PipelinedCopy(s, c.host, c.up, rows, cols, func(p core.Piece) error {
			pieces++
			return c.copyPiece(&buffers[(pieces-1)%len(buffers)], p)
		})
	}
	if len(buffers) == 1 {
		return cmp.Or(copyAll(), staging.Free())
	}
	err = s.WithSideStream(func(side *core.Stream) error {
		if err := waitFor(side, s); err != nil {
			return err
		}
		buffers[1].s = side
		return cmp.Or(copyAll(), waitFor(s, side))
	})
	return cmp.Or(err, staging.Free())
}

// pieceShape returns the size of a piece of c.host. It is whole rows of the matrix if enough of them fit for the
// columns to get whole cache lines, and otherwise parts of that many.
func (c rowsCopy) pieceShape(dev *core.Device) (rows, cols int) {
	size := c.host.Mem.Size()
	if size <= 2*MaxPieceBytes { // its transpose takes less time than a second stream and more launches would
		return c.host.Rows, c.host.Cols
	}
	const minPieces = 4 // so that the first copy and the last transpose, which nothing overlaps, are short
	bytes := min(size/minPieces, MaxPieceBytes)
	if c.host.Mem.IsPageable() { // so that one pipeline takes all pieces, and does not drain after each
		bytes = min(bytes, dev.PieceBytes(size))
	}
	count := max(1, bytes/c.m.Elem)
	line := min(intmath.CeilDiv(lineBytes, c.m.Elem), c.host.Cols, count)
	rows = min(c.host.Rows, count/line)
	return rows, min(c.host.Cols, count/rows/line*line)
}

// copyPiece enqueues the copy and the transpose of one piece.
func (c rowsCopy) copyPiece(b *stagingBuffer, p core.Piece) error {
	part := c.m.Sub(p.Col, p.Row, p.Cols, p.Rows)
	staged := core.Matrix{Mem: b.mem.Sub(0, p.Rows*p.Cols*c.m.Elem), Elem: c.m.Elem, Rows: p.Rows, Cols: p.Cols, Stride: p.Rows}
	if c.up {
		if err := p.Copy(b.s, staged); err != nil {
			return err
		}
		return Transpose(b.s, &part, &staged)
	}
	if err := Transpose(b.s, &staged, &part); err != nil {
		return err
	}
	return p.Copy(b.s, staged)
}

// waitFor makes the later work of s wait for the work that other has so far.
func waitFor(s, other *core.Stream) error {
	e, err := other.RecordInternal()
	if err != nil {
		return err
	}
	return cmp.Or(s.Wait(e), e.Close())
}
