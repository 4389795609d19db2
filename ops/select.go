package ops

import (
	"cmp"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/overlap"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

// SelectRows picks rows of src: dst[k,j] = src[rows[k], j].
//
// Indices on the host are checked and copied before it returns; one out of range is a [devmem.ErrRange].
// On the device, such an index gives a row of zeros, and that error comes from the stream's next Sync
// and from the next download out of dst's buffer. The device stays usable.
func SelectRows[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	j := selection{pair: pairOf(dst, src), list: unwrap.Span(rows)}
	return errs.In("ops.SelectRows", selectRows((*core.Stream)(s), &j))
}

// SelectRowsTransposed is [SelectRows] with each picked row as a column of dst: dst[j,k] = src[rows[k], j].
func SelectRowsTransposed[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	j := selection{pair: pairOf(dst, src), list: unwrap.Span(rows), transposed: true}
	return errs.In("ops.SelectRowsTransposed", selectRows((*core.Stream)(s), &j))
}

// A selection is the job of both calls.
type selection struct {
	pair
	list       core.Span
	transposed bool
	// alarms get a core.ErrorRecord of an index that is out of range. They are empty if the host checked the list.
	alarms [2]core.Window
}

func selectRows(s *core.Stream, j *selection) error {
	if err := cmp.Or(j.usable(s), errs.In("rows", j.list.Mem.Check())); err != nil {
		return err
	}
	rows, cols := j.list.Len, j.src.Cols
	if j.transposed {
		rows, cols = cols, rows
	}
	if j.dst.Rows != rows || j.dst.Cols != cols {
		return badShape("dst is %s, want %s for %d rows of a %s src", shapeOf(j.dst), core.Shape(rows, cols), j.list.Len, shapeOf(j.src))
	}
	if err := j.apart(); err != nil {
		return err
	}
	if j.list.Mem.OnHost() {
		return j.runFromHost(s)
	}
	return j.runWatched(s)
}

// runWatched runs a selection whose list is on the device, where only the work itself can check it.
func (j *selection) runWatched(s *core.Stream) error {
	if err := core.Check(s, core.Use{Name: "rows", Mem: j.list.Mem}); err != nil || j.dst.Empty() {
		return err
	}
	if list := core.ByteColumn(j.list.Mem); overlap.Overlap(&j.dst, &list) {
		return errs.New(ErrOverlap, "the %s dst overlaps the %d row indices", shapeOf(j.dst), j.list.Len)
	}
	return core.WithErrorSlots(s, j.dst.Mem, describeBadIndex, func(onStream, onBuffer core.Window) error {
		j.alarms = [2]core.Window{onStream, onBuffer}
		return j.run(s)
	})
}

// describeBadIndex reads a report: whether dst is transposed plus 1, the index's place, the index, and src's rows.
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

func (j *selection) uses() [5]core.Use {
	return [...]core.Use{
		writes(j.dst.Mem), reads(j.src.Mem), {Name: "rows", Mem: j.list.Mem},
		{Mem: j.alarms[0], Access: core.Write}, {Mem: j.alarms[1], Access: core.Write},
	}
}

func (j *selection) run(s *core.Stream) error {
	uses := j.uses()
	return run(s, *j, uses[:]...)
}

func (j selection) inGo(mem [][]byte) {
	pick := cpu.SelectRows
	if j.transposed {
		pick = cpu.SelectRowsTransposed
	}
	dst, src := j.goMatrices(mem)
	bad := pick(dst, src, mem[2])
	if bad == nil {
		return
	}
	for _, alarm := range mem[3:] {
		raise(alarm, core.ErrorRecord{1 + uint64(flag(j.transposed)), uint64(bad.Place), uint64(bad.Row), uint64(src.Rows)})
	}
}

var (
	selectKernels           = &remapKernels{words: newWordKernels("select"), runs: newKernel("select_runs")}
	selectTransposedKernels = &remapKernels{words: newWordKernels("select_transposed"), runs: newKernel("select_transposed_runs")}
)

// selectionMap is Selection in ptx/select.cu.
type selectionMap struct {
	source
	size                  divisor
	rows, list, unchecked uint64
	alarms                [2]uint64
}

func (j selection) launch(s *core.Stream) error {
	size := j.dst.Elem
	m := selectionMap{source: newSource(&j.src), size: newDivisor(size), rows: uint64(j.src.Rows), list: j.list.Mem.Addr()}
	if j.alarms[0].Size() > 0 {
		m.unchecked, m.alarms = uint64(j.list.Len), [2]uint64{j.alarms[0].Addr(), j.alarms[1].Addr()}
	}
	if j.transposed && j.gainsFromTiles() {
		return j.launchTiles(s, m)
	}
	kernels, x := selectKernels, m.texture(size, size)
	x.scattered = !j.transposed || x.stride > lineBytes
	if j.transposed {
		// Rows that are near in src share its sectors and pages, so all rows take a few columns of src at a time.
		kernels, x.band = selectTransposedKernels, roundUp(max(cacheBytes/8/max(j.src.Rows, 1), selectBand*size), sectorBytes)
	}
	uses := j.uses()
	return launchRemap(s, kernels, &j.dst, m, x, uses[:]...)
}
