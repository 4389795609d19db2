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
	j := selection{pairOf(dst, src), gpu.RowList{Indices: unwrap.Span(rows)}}
	return errs.In("ops.SelectRows", selectRows((*core.Stream)(s), &j))
}

// SelectRowsTransposed is [SelectRows] with each picked row as a column of dst: dst[j,k] = src[rows[k], j].
func SelectRowsTransposed[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	j := selection{pairOf(dst, src), gpu.RowList{Indices: unwrap.Span(rows), Transposed: true}}
	return errs.In("ops.SelectRowsTransposed", selectRows((*core.Stream)(s), &j))
}

// A selection is the operands of both calls.
type selection struct {
	pair
	rows gpu.RowList
}

func selectRows(s *core.Stream, j *selection) error {
	if err := cmp.Or(j.checkMemory(s), errs.In("rows", j.rows.Indices.Mem.Check())); err != nil {
		return err
	}
	rows, cols := j.rows.Indices.Len, j.src.Cols
	if j.rows.Transposed {
		rows, cols = cols, rows
	}
	if j.dst.Rows != rows || j.dst.Cols != cols {
		return badShape("dst is %s, want %s for %d rows of a %s src", shapeOf(j.dst), core.Shape(rows, cols), j.rows.Indices.Len, shapeOf(j.src))
	}
	if err := j.checkOverlap(); err != nil {
		return err
	}
	if j.rows.Indices.Mem.OnHost() {
		return j.runWithHostList(s)
	}
	return j.runWithDeviceList(s)
}

// runWithDeviceList runs a selection whose list is on the device, where only the work itself can check it.
func (j *selection) runWithDeviceList(s *core.Stream) error {
	if err := core.Check(s, core.Use{Name: "rows", Mem: j.rows.Indices.Mem}); err != nil || j.dst.Empty() {
		return err
	}
	if list := core.ByteColumn(j.rows.Indices.Mem); overlap.Overlap(&j.dst, &list) {
		return errs.New(ErrOverlap, "the %s dst overlaps the %d row indices", shapeOf(j.dst), j.rows.Indices.Len)
	}
	return core.WithErrorSlots(s, j.dst.Mem, describeBadIndex, func(onStream, onBuffer core.Window) error {
		j.rows.ErrorSlots = [2]core.Window{onStream, onBuffer}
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

// run enqueues a selection whose list is on the device, and whose dst is not empty.
func (j *selection) run(s *core.Stream) error {
	if !s.Device().RunsGo() {
		return gpu.SelectRows(s, &j.dst, &j.src, &j.rows)
	}
	uses := j.rows.Uses(&j.dst, &j.src)
	return core.RunGo(s, j.runOnCPU, uses[:]...)
}

func (j selection) runOnCPU(mem [][]byte) {
	pick, call := cpu.SelectRows, uint64(1)
	if j.rows.Transposed {
		pick, call = cpu.SelectRowsTransposed, 2
	}
	dst, src := j.cpuMatrices(mem)
	bad := pick(dst, src, mem[2])
	if bad == nil {
		return
	}
	for _, slot := range mem[3:] {
		reportError(slot, core.ErrorRecord{call, uint64(bad.Place), uint64(bad.Row), uint64(src.Rows)})
	}
}
