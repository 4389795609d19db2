package gpu

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// A lane is a stream, and device memory through which its pieces pass one after the other.
// With two lanes, one transposes while the other has the bus.
type lane struct {
	mu      sync.Mutex
	s       *core.Stream
	staging core.Window
}

// A rowsCopy is the operands of CopyRows.
type rowsCopy struct {
	m, host core.Matrix
	up      bool
}

// CopyRows uploads (up) the transpose of host to m, or downloads the transpose of m to host. host is cut into
// pieces, each of which passes through a staging buffer on the device.
func CopyRows(s *core.Stream, m, host core.Matrix, up bool) error {
	j := rowsCopy{m, host, up}
	rows, cols := j.pieceShape(s.Device())
	bytes := intmath.RoundUp(rows*cols*j.m.Elem, lineBytes)
	lanes := make([]lane, 2)
	if rows == j.host.Rows && cols == j.host.Cols || s.Capturing() {
		lanes = lanes[:1]
	}
	staging, err := core.Allocate(s, core.Request{Size: len(lanes) * bytes})
	if err != nil {
		return errs.In("staging memory", err)
	}
	for k := range lanes {
		lanes[k].s, lanes[k].staging = s, staging.Window().Sub(k*bytes, bytes)
	}
	var turn atomic.Uint32
	convey := func() error {
		return s.Device().PipelinedCopy(j.host, j.up, rows, cols, func(p core.Piece) error {
			return j.carry(&lanes[int(turn.Add(1)-1)%len(lanes)], p)
		})
	}
	if len(lanes) == 1 {
		return cmp.Or(convey(), staging.Free())
	}
	err = s.Device().WithStream(func(side *core.Stream) error {
		if err := waitFor(side, s); err != nil {
			return err
		}
		lanes[1].s = side
		return cmp.Or(convey(), waitFor(s, side))
	})
	return cmp.Or(err, staging.Free())
}

// pieceShape returns the size of a piece of j.host. It is whole rows of the matrix if enough of them fit for the
// columns to get whole cache lines, and otherwise parts of that many.
func (j rowsCopy) pieceShape(dev *core.Device) (rows, cols int) {
	const leastPieces = 8 // so that the first copy and the last transpose, which nothing overlaps, are short
	bytes := min(max(j.host.Mem.Size()/leastPieces, MinPieceBytes), MaxPieceBytes)
	if j.host.Mem.IsPageable() {
		bytes = min(bytes, dev.StageBytes())
	}
	count := max(1, bytes/j.m.Elem)
	line := min(intmath.CeilDiv(lineBytes, j.m.Elem), j.host.Cols, count)
	rows = min(j.host.Rows, count/line)
	return rows, min(j.host.Cols, count/rows/line*line)
}

func (j rowsCopy) carry(l *lane, p core.Piece) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	part := j.m.Sub(p.Col, p.Row, p.Cols, p.Rows)
	staged := core.Matrix{Mem: l.staging.Sub(0, p.Rows*p.Cols*j.m.Elem), Elem: j.m.Elem, Rows: p.Rows, Cols: p.Cols, Stride: p.Rows}
	if j.up {
		if err := p.Copy(l.s, staged); err != nil {
			return err
		}
		return Transpose(l.s, &part, &staged)
	}
	if err := Transpose(l.s, &staged, &part); err != nil {
		return err
	}
	return p.Copy(l.s, staged)
}

// waitFor makes the later work of s wait for the work that other has so far.
func waitFor(s, other *core.Stream) error {
	e, err := other.RecordInternal()
	if err != nil {
		return err
	}
	return cmp.Or(s.Wait(e), e.Close())
}
