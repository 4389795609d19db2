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

// UploadRows sets dst[i,j] = host[i*cols + j]: host is the matrix in row-major order.
//
// The matrix is transposed piece by piece while the next piece travels, through at most 32 MiB of device memory.
// As in [devmem.Copy], an ordinary Go slice has been read when the call returns, and pinned memory is read in the background.
func UploadRows[T any](s *driver.Stream, dst views.View[T], host devmem.Span[T]) error {
	return result(s, "ops.UploadRows", rowsJob{m: matrixOf(dst), up: true}.start((*core.Stream)(s), unwrap.Span(host)))
}

// DownloadRows is the inverse of [UploadRows]. An ordinary Go slice has been written when the call returns.
func DownloadRows[T any](s *driver.Stream, host devmem.Span[T], src views.View[T]) error {
	return result(s, "ops.DownloadRows", rowsJob{m: matrixOf(src)}.start((*core.Stream)(s), unwrap.Span(host)))
}

// A rowsJob copies between a matrix and its rows on the host, which are the columns of its transpose.
type rowsJob struct {
	m, host core.Matrix
	up      bool
}

// dstAndSrc returns something of the matrix's and something of the host's as dst and src.
func dstAndSrc[T any](up bool, matrix, host T) (dst, src T) {
	if up {
		return matrix, host
	}
	return host, matrix
}

func (j rowsJob) start(s *core.Stream, host core.Span) error {
	j.host = core.Matrix{Mem: host.Mem, Elem: j.m.Elem, Rows: j.m.Cols, Cols: j.m.Rows, Stride: j.m.Cols}
	uses := []core.Use{reads(j.m.Mem), {Name: "host", Mem: host.Mem, Access: core.Access(!j.up)}}
	if j.up {
		uses[0] = writes(j.m.Mem)
	}
	s, err := core.Begin(s, uses...)
	if err != nil {
		return err
	}
	defer s.End()
	if err := j.check(s, host); err != nil || j.m.Empty() {
		return err
	}
	dst, src := dstAndSrc(j.up, j.m, j.host)
	switch {
	case !host.Mem.OnHost():
		return transpose(s, &pair{dst, src})
	case j.m.Dense() && min(j.m.Rows, j.m.Cols) == 1:
		return core.Copy(s, asColumn(dst), asColumn(src))
	case j.up:
		return core.Overwritten(s, &j.m, j.run(s, uses))
	}
	return core.Download(s, &j.host, &j.m, func() error { return j.run(s, uses) })
}

// run is done with pageable memory when it returns.
func (j rowsJob) run(s *core.Stream, uses []core.Use) (err error) {
	onCPU := s.Device().RunsGo()
	if onCPU && j.host.Mem.IsPageable() {
		err = core.RunGoSync(s, j.runOnCPU, uses[0])
	} else {
		err = run(s, j, uses...)
	}
	if onCPU && err == nil { // on a GPU, the copies count themselves
		core.CountTransfer(s, j.host.Mem.Size(), j.up)
	}
	return err
}

// asColumn returns a dense matrix as one column.
func asColumn(m core.Matrix) core.Matrix {
	return core.Span{Mem: m.Mem, Len: m.Rows * m.Cols}.Column(m.Elem)
}

func (j rowsJob) check(s *core.Stream, host core.Span) error {
	switch {
	case host.Len != j.m.Rows*j.m.Cols:
		return badShape("host has %d elements, want %d for a %s matrix", host.Len, j.m.Rows*j.m.Cols, shapeOf(j.m))
	case host.Mem.Overlaps(j.m.Mem) && (host.Mem.OnHost() || j.m.Overlaps(&j.host)):
		return errs.New(ErrOverlap, "the %s matrix overlaps host", shapeOf(j.m))
	case host.Mem.IsPageable() && !j.m.Empty():
		return s.CheckNotCapturing("a copy with a plain Go slice")
	}
	return nil
}

func (j rowsJob) runOnCPU(mem [][]byte) {
	cpu.Transpose(dstAndSrc(j.up, cpuMatrix(j.m, mem[0]), cpuMatrix(j.host, j.host.Mem.Host())))
}

func (j rowsJob) launch(s *core.Stream) error { return gpu.CopyRows(s, j.m, j.host, j.up) }
