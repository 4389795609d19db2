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
//
// To pick many rows of small elements, a GPU takes up to 512 MiB of scratch memory. If that is not to be had, the call is only slower.
func SelectRows[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	return result(s, "ops.SelectRows", pick(s, dst, src, rows, gpu.Rows))
}

// SelectRowsTransposed is [SelectRows] with each picked row as a column of dst: dst[j,k] = src[rows[k], j].
func SelectRowsTransposed[T any](s *driver.Stream, dst, src views.View[T], rows devmem.Span[uint32]) error {
	return result(s, "ops.SelectRowsTransposed", pick(s, dst, src, rows, gpu.RowsTransposed))
}

// SelectCols picks columns of src: dst[i,k] = src[i, cols[k]]. With an embedding in each column of src, this looks them up.
// It treats its indices as [SelectRows] does, and takes no scratch memory.
func SelectCols[T any](s *driver.Stream, dst, src views.View[T], cols devmem.Span[uint32]) error {
	return result(s, "ops.SelectCols", pick(s, dst, src, cols, gpu.Cols))
}

// A selection is the operands of all three calls.
type selection struct {
	pair
	list gpu.IndexList
}

func pick[T any](s *driver.Stream, dst, src views.View[T], list devmem.Span[uint32], what gpu.Pick) error {
	var j selection
	openPair(&j.pair, dst, src)
	j.list.Indices, j.list.Pick = unwrap.Span(list), what
	return j.checkAndRun((*core.Stream)(s))
}

// uses returns the memory that a selection uses on the device: dst, src, and the list if it is there.
func (j *selection) uses(room *[3]core.Use) []core.Use {
	setUse(&room[0], "dst", &j.dst.Mem, core.Write)
	setUse(&room[1], "src", &j.src.Mem, core.Read)
	if j.list.Indices.Mem.OnHost() {
		return room[:2]
	}
	setUse(&room[2], j.list.Pick.ListName(), &j.list.Indices.Mem, core.Read)
	return room[:]
}

// picked names what an index stands for.
func picked(p gpu.Pick) string {
	if p == gpu.Cols {
		return "column"
	}
	return "row"
}

func (j *selection) checkAndRun(s *core.Stream) error {
	var room [3]core.Use
	uses := j.uses(&room)
	s, err := core.Begin(s, uses...)
	if err != nil {
		return err
	}
	defer s.End()
	onHost := len(uses) < len(room)
	if onHost {
		if err := j.list.Indices.Mem.Check(); err != nil {
			return errs.In(j.list.Pick.ListName(), err)
		}
	}
	n := j.list.Indices.Len
	rows, cols := n, j.src.Cols
	switch j.list.Pick {
	case gpu.Rows:
	case gpu.RowsTransposed:
		rows, cols = j.src.Cols, n
	case gpu.Cols:
		rows, cols = j.src.Rows, n
	}
	if j.dst.Rows != rows || j.dst.Cols != cols {
		return badShape("dst is %s, want %s for %d %ss of a %s src", shapeOf(j.dst), core.Shape(rows, cols), n, picked(j.list.Pick), shapeOf(j.src))
	}
	if err := j.checkOverlap(); err != nil {
		return err
	}
	if onHost {
		return j.runWithHostList(s)
	}
	return j.runWithDeviceList(s)
}

// runWithDeviceList runs a selection whose list is on the device, where only the work itself can check it.
func (j *selection) runWithDeviceList(s *core.Stream) error {
	if j.dst.Empty() {
		return nil
	}
	if j.dst.Mem.Meets(&j.list.Indices.Mem) && j.dstOverlapsList() {
		return errs.New(ErrOverlap, "the %s dst overlaps the %d %s indices", shapeOf(j.dst), j.list.Indices.Len, picked(j.list.Pick))
	}
	return core.WatchWrite(s, &j.dst, badIndex[j.list.Pick], func(errors core.ErrorArgs) error {
		j.list.Errors = errors
		return j.run(s)
	})
}

func (j *selection) dstOverlapsList() bool {
	list := core.ByteColumn(j.list.Indices.Mem)
	return j.dst.Overlaps(&list)
}

var badIndex = [...]*core.ErrorSource{
	gpu.Rows:           badIndexSource("ops.SelectRows", gpu.Rows),
	gpu.RowsTransposed: badIndexSource("ops.SelectRowsTransposed", gpu.RowsTransposed),
	gpu.Cols:           badIndexSource("ops.SelectCols", gpu.Cols),
}

// badIndexSource reads a kernel's report: the position in the list, the index, and how many src has to pick from.
func badIndexSource(call string, p gpu.Pick) *core.ErrorSource {
	return core.NewInputSource(func(words []uint64) error {
		return errs.In(call, errBadIndex(p, int(words[0]), uint32(words[1]), int(words[2])))
	})
}

func errBadIndex(p gpu.Pick, place int, index uint32, count int) error {
	return errs.New(errs.Range, "%s[%d] is %d, but src has %d %ss", p.ListName(), place, index, count, picked(p))
}

// choices returns how many rows or columns src has to pick from.
func (j *selection) choices() int {
	if j.list.Pick == gpu.Cols {
		return j.src.Cols
	}
	return j.src.Rows
}

// run enqueues a selection whose list is on the device, and whose dst is not empty.
func (j *selection) run(s *core.Stream) error {
	if !s.Device().RunsGo() {
		return gpu.Select(s, &j.dst, &j.src, &j.list)
	}
	return core.RunGo(s, j.onCPU(s.Device()), writes(j.dst.Mem), reads(j.src.Mem), core.Use{Name: j.list.Pick.ListName(), Mem: j.list.Indices.Mem})
}

var selectOnCPU = [...]func(dst, src cpu.Matrix, list []byte) *cpu.BadIndex{
	gpu.Rows: cpu.SelectRows, gpu.RowsTransposed: cpu.SelectRowsTransposed, gpu.Cols: cpu.SelectCols,
}

func (j selection) onCPU(dev *core.Device) func(mem [][]byte) {
	return func(mem [][]byte) {
		dst, src := j.cpuMatrices(mem)
		if bad := selectOnCPU[j.list.Pick](dst, src, mem[2]); bad != nil && j.list.Errors.Slot != 0 {
			j.list.Errors.Report(dev, uint64(bad.Place), uint64(bad.Row), uint64(j.choices()))
		}
	}
}
