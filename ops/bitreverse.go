package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// BitReverse moves each row to the index with the reversed bits: dst[reverse(i), j] = src[i,j].
// The number of rows is a power of two. dst may be exactly src.
func BitReverse[T any](s *driver.Stream, dst, src views.View[T]) error {
	p := pairOf(dst, src)
	return result(s, "ops.BitReverse", bitReverse((*core.Stream)(s), &p))
}

func bitReverse(s *core.Stream, p *pair) error {
	s, err := p.begin(s)
	if err != nil {
		return err
	}
	defer s.End()
	if err := p.checkDstShape(p.src.Rows, p.src.Cols); err != nil {
		return err
	}
	if rows := p.src.Rows; rows > 0 && rows&(rows-1) != 0 {
		return badShape("src has %d rows, which is not a power of two", rows)
	}
	j := bitReverseJob{*p}
	if j.inPlace() {
		return run(s, j, writes(p.dst.Mem), reads(p.src.Mem))
	}
	return runPair(s, j, p)
}

type bitReverseJob struct{ pair }

func (j *bitReverseJob) inPlace() bool {
	return j.dst.Mem.Addr() == j.src.Mem.Addr() && (j.src.Cols <= 1 || j.dst.Stride == j.src.Stride)
}

func (j bitReverseJob) runOnCPU(mem [][]byte) { cpu.BitReverse(j.cpuMatrices(mem)) }

func (j bitReverseJob) launch(s *core.Stream) error {
	return gpu.BitReverse(s, &j.dst, &j.src, j.inPlace())
}
