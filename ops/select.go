package ops

import (
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

// SelectRows picks rows of src: dst[k,j] = src[rows[k], j].
//
// Indices on the host are checked and copied before it returns; one out of range is a [devmem.ErrRange].
// On the device, such an index gives a row of zeros, and that error comes from the stream's next Sync
// and from the next download of any of dst's elements. The device stays usable.
func SelectRows[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	j := selection{pairOf(dst, src), gpu.RowList{Indices: unwrap.Span(rows)}}
	return result(s, "ops.SelectRows", selectRows((*core.Stream)(s), &j))
}

// SelectRowsTransposed is [SelectRows] with each picked row as a column of dst: dst[j,k] = src[rows[k], j].
func SelectRowsTransposed[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	j := selection{pairOf(dst, src), gpu.RowList{Indices: unwrap.Span(rows), Transposed: true}}
	return result(s, "ops.SelectRowsTransposed", selectRows((*core.Stream)(s), &j))
}

// A selection is the operands of both calls.
type selection struct {
	pair
	rows gpu.RowList
}

func selectRows(s *core.Stream, j *selection) error {
	s, err := j.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if err := errs.In("rows", j.rows.Indices.Mem.Check()); err != nil {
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
	s, err := core.Begin(s, core.Use{Name: "rows", Mem: j.rows.Indices.Mem})
	if err != nil {
		return err
	}
	defer s.End()
	if j.dst.Empty() {
		return nil
	}
	if list := core.ByteColumn(j.rows.Indices.Mem); j.dst.Overlaps(&list) {
		return errs.New(ErrOverlap, "the %s dst overlaps the %d row indices", shapeOf(j.dst), j.rows.Indices.Len)
	}
	source := badIndex
	if j.rows.Transposed {
		source = badIndexTransposed
	}
	return core.WatchWrite(s, &j.dst, source, func(errors core.ErrorArgs) error {
		j.rows.Errors = errors
		return j.run(s)
	})
}

var badIndex, badIndexTransposed = badIndexSource("ops.SelectRows"), badIndexSource("ops.SelectRowsTransposed")

// badIndexSource reads a kernel's report: the position in the list, the index, and src's rows.
func badIndexSource(call string) *core.ErrorSource {
	return core.NewInputSource(func(words []uint64) error {
		return errs.In(call, errBadIndex(int(words[0]), uint32(words[1]), int(words[2])))
	})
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
	return core.RunGo(s, j.onCPU(s.Device()), uses[:]...)
}

func (j selection) onCPU(dev *core.Device) func(mem [][]byte) {
	pick := cpu.SelectRows
	if j.rows.Transposed {
		pick = cpu.SelectRowsTransposed
	}
	return func(mem [][]byte) {
		dst, src := j.cpuMatrices(mem)
		if bad := pick(dst, src, mem[2]); bad != nil && j.rows.Errors.Slot != 0 {
			j.rows.Errors.Report(dev, uint64(bad.Place), uint64(bad.Row), uint64(src.Rows))
		}
	}
}
