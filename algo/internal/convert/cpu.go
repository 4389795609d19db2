package convert

import (
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

func runOnCPU[D, S word](s *core.Stream, dst, src core.Matrix, to, from Kind) error {
	const perTask, batch = parallel.WorkerBytes / 4, 512
	total, rows := dst.Rows*dst.Cols, dst.Rows
	dstGap, srcGap := dst.Stride-rows, src.Stride-rows
	if dst.Dense() && src.Dense() {
		rows = total
	}
	return core.RunGoKernel(s, func(mem [][]byte) error {
		dst, src := elem.Slice[D](mem[0]), elem.Slice[S](mem[1])
		return parallel.For(intmath.CeilDiv(total, perTask), func(task int) {
			var widened [batch]float32
			i, end := task*perTask, min((task+1)*perTask, total)
			for col := i / rows; i < end; {
				n := min(batch, end-i, (col+1)*rows-i)
				convertAll(dst[i+col*dstGap:][:n], src[i+col*srcGap:][:n], widened[:n], to, from)
				if i += n; i == (col+1)*rows {
					col++
				}
			}
		})
	}, core.Use{Name: "dst", Mem: dst.Mem, Access: core.Write}, core.Use{Name: "src", Mem: src.Mem, Access: core.Read})
}
