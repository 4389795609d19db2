package ops

import (
	"cmp"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/overlap"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

// SelectRows picks rows of src: dst[k,j] = src[rows[k], j].
//
// Indices on the host are checked and copied before it returns; one out of range is a [devmem.ErrRange].
// On the device, such an index gives a row of zeros, and that error comes from the stream's next Sync
// and from the next download out of dst's buffer. The device stays usable.
func SelectRows[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	p := pairOf(dst, src)
	return errs.In("ops.SelectRows", selectRows((*core.Stream)(s), &p, unwrap.Span(rows), false))
}

// SelectRowsTransposed is [SelectRows] with each picked row as a column of dst: dst[j,k] = src[rows[k], j].
func SelectRowsTransposed[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	p := pairOf(dst, src)
	return errs.In("ops.SelectRowsTransposed", selectRows((*core.Stream)(s), &p, unwrap.Span(rows), true))
}

// A selection is the job of both calls.
type selection struct{ gpu.Selection }

func selectRows(s *core.Stream, p *pair, list core.Span, transposed bool) error {
	j := selection{gpu.Selection{Dst: p.dst, Src: p.src, Rows: list, Transposed: transposed}}
	if err := cmp.Or(p.checkMemory(s), errs.In("rows", j.Rows.Mem.Check())); err != nil {
		return err
	}
	rows, cols := j.Rows.Len, j.Src.Cols
	if j.Transposed {
		rows, cols = cols, rows
	}
	if j.Dst.Rows != rows || j.Dst.Cols != cols {
		return badShape("dst is %s, want %s for %d rows of a %s src", shapeOf(j.Dst), core.Shape(rows, cols), j.Rows.Len, shapeOf(j.Src))
	}
	if err := p.checkOverlap(); err != nil {
		return err
	}
	if j.Rows.Mem.OnHost() {
		return j.runWithHostList(s)
	}
	return j.runWithDeviceList(s)
}

// runWithDeviceList runs a selection whose list is on the device, where only the work itself can check it.
func (j *selection) runWithDeviceList(s *core.Stream) error {
	if err := core.Check(s, core.Use{Name: "rows", Mem: j.Rows.Mem}); err != nil || j.Dst.Empty() {
		return err
	}
	if list := core.ByteColumn(j.Rows.Mem); overlap.Overlap(&j.Dst, &list) {
		return errs.New(ErrOverlap, "the %s dst overlaps the %d row indices", shapeOf(j.Dst), j.Rows.Len)
	}
	return core.WithErrorSlots(s, j.Dst.Mem, describeBadIndex, func(onStream, onBuffer core.Window) error {
		j.ErrorSlots = [2]core.Window{onStream, onBuffer}
		return j.run(s)
	})
}

// describeBadIndex reads an error record: 1 or 2 for the call, the position in the list, the index, and src's rows.
func describeBadIndex(r core.ErrorRecord) error {
	call := "ops.SelectRows"
	if r[0] > 1 {
		call = "ops.SelectRowsTransposed"
	}
	return errs.In(call, errBadIndex(int(r[1]), uint32(r[2]), int(r[3])))
}

func errBadIndex(place int, index uint32, rows int) error {
	return errs.New(errs.Range, "rows[%d] is %d, but src has %d rows", place, index, rows)
}

func (j *selection) run(s *core.Stream) error {
	uses := j.Uses()
	return run(s, *j, uses[:]...)
}

func (j selection) runOnCPU(mem [][]byte) {
	pick, call := cpu.SelectRows, uint64(1)
	if j.Transposed {
		pick, call = cpu.SelectRowsTransposed, 2
	}
	dst, src := cpuMatrix(j.Dst, mem[0]), cpuMatrix(j.Src, mem[1])
	bad := pick(dst, src, mem[2])
	if bad == nil {
		return
	}
	for _, slot := range mem[3:] {
		reportError(slot, core.ErrorRecord{call, uint64(bad.Place), uint64(bad.Row), uint64(src.Rows)})
	}
}

func (j selection) launch(s *core.Stream) error { return gpu.SelectRows(s, &j.Selection) }
