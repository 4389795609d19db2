package optable

import (
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
)

// UploadRows is [ops.UploadRows]. The bus bounds its speed, so it is not in the sweep.
var UploadRows = registerTransfer(Operation{
	Op: "uploadrows", Name: "UploadRows", Func: ops.UploadRows[uint32],
	Call:   func(s *driver.Stream, a *Args) error { return ops.UploadRows(s, a.Dst.Matrix, a.Src.Span) },
	Src:    HostRows,
	shapes: func(c *Case) (dst, src Shape) { return c.matrix(c.Rows, c.Cols), c.matrix(c.Cols, c.Rows) },
})

// DownloadRows is [ops.DownloadRows]. It is not in the sweep either.
var DownloadRows = registerTransfer(Operation{
	Op: "downloadrows", Name: "DownloadRows", Func: ops.DownloadRows[uint32],
	Call:   func(s *driver.Stream, a *Args) error { return ops.DownloadRows(s, a.Dst.Span, a.Src.Matrix) },
	Dst:    HostRows,
	shapes: transposedShapes,
})

// registerTransfer adds what both directions share. Each is a transpose with one side on the host.
func registerTransfer(op Operation) Op {
	op.A = optional("1 for a plain Go slice")
	op.From = fromTransposed
	op.randomize = func(r Rand, c *Case) { c.Memory = [...]Memory{Pageable, Pageable, Pinned, Pinned, Device}[r.IntN(5)] }
	op.Examples = []Case{{Rows: 32, Cols: 32, Memory: Pinned}, {Rows: 8, Cols: 8, Memory: Pageable}}

	op.Note = "`rows` and `cols` are those of the matrix on the device; the host's side is pinned unless `a` is 1, and takes no gap"
	op.check = func(c *Case) error {
		if c.A > 1 {
			return fmt.Errorf("a is %d, want 1 for a plain Go slice, or none for pinned memory", c.A)
		}
		return nil
	}
	op.plan = func(p *planner) {
		planTranspose(p)
		p.floor = 2 * product(p.Elem, p.Rows, p.Cols)
	}
	return register(op)
}
