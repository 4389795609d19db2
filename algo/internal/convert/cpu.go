package convert

import (
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

func runOnCPU[D, S word](c call) error {
	const perTask, batch = parallel.WorkerBytes / 4, 512
	total, rows, to, from := c.dst.Rows*c.dst.Cols, c.dst.Rows, c.to, c.from
	dstGap, srcGap := c.dst.Stride-rows, c.src.Stride-rows
	if c.dst.Dense() && c.src.Dense() {
		rows = total
	}
	return core.RunGoKernel(c.s, func(mem [][]byte) error {
		dst, src := parallel.Elements[D](mem[0]), parallel.Elements[S](mem[1])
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
	}, core.Use{Name: "dst", Mem: c.dst.Mem, Access: core.Write}, core.Use{Name: "src", Mem: c.src.Mem, Access: core.Read})
}
