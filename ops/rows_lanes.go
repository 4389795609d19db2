package ops

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// The bounds on a piece of UploadRows and DownloadRows. Tests lower them.
var leastPieceBytes, mostPieceBytes = 256 << 10, 16 << 20

// A lane is a stream, and device memory through which its pieces pass one after the other.
// With two lanes, one transposes while the other has the bus.
type lane struct {
	mu      sync.Mutex
	s       *core.Stream
	staging core.Window
}

func (j rowsJob) launch(s *core.Stream) error {
	rows, cols := j.pieceShape(s.Device())
	bytes := roundUp(rows*cols*j.m.Elem, lineBytes)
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
		if err := atMark(s, side.Wait); err != nil {
			return err
		}
		lanes[1].s = side
		return cmp.Or(convey(), atMark(side, s.Wait))
	})
	return cmp.Or(err, staging.Free())
}

// pieceShape returns the size of a piece of j.host. It is whole rows of the matrix if enough of them fit for the
// columns to get whole cache lines, and otherwise parts of that many.
func (j rowsJob) pieceShape(dev *core.Device) (rows, cols int) {
	const leastPieces = 8 // so that the first copy and the last transpose, which nothing overlaps, are short
	bytes := min(max(j.host.Mem.Size()/leastPieces, leastPieceBytes), mostPieceBytes)
	if j.host.Mem.IsPageable() {
		bytes = min(bytes, dev.StageBytes())
	}
	count := max(1, bytes/j.m.Elem)
	line := min(ceilDiv(lineBytes, j.m.Elem), j.host.Cols, count)
	rows = min(j.host.Rows, count/line)
	return rows, min(j.host.Cols, count/rows/line*line)
}

func (j rowsJob) carry(l *lane, p core.Piece) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	part := j.m.Sub(p.Col, p.Row, p.Cols, p.Rows)
	staged := core.Matrix{Mem: l.staging.Sub(0, p.Rows*p.Cols*j.m.Elem), Elem: j.m.Elem, Rows: p.Rows, Cols: p.Cols, Stride: p.Rows}
	if j.up {
		if err := p.Copy(l.s, staged); err != nil {
			return err
		}
		return transpose(l.s, part, staged)
	}
	if err := transpose(l.s, staged, part); err != nil {
		return err
	}
	return p.Copy(l.s, staged)
}
