// Package convert changes the type of numbers. There is a kernel for each pair of sizes, which is told the two kinds:
// memory bounds it, so the choice costs nothing, and 16 kernels serve all pairs of types.
package convert

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// Run enqueues the conversion of numbers of type S to D. dst and src have one shape, and are not empty.
func Run[D, S any](s *core.Stream, dst, src *core.Matrix) error {
	p := newPlan(dst, src)
	p.to, p.from = kindOf[D](), kindOf[S]()
	var d D
	switch unsafe.Sizeof(d) { // a constant, so the linker drops the other sizes
	case 1:
		return runTo[uint8, S](s, dst, src, &p)
	case 2:
		return runTo[uint16, S](s, dst, src, &p)
	case 4:
		return runTo[uint32, S](s, dst, src, &p)
	}
	return runTo[uint64, S](s, dst, src, &p)
}

func runTo[D word, S any](s *core.Stream, dst, src *core.Matrix, p *plan) error {
	var x S
	switch unsafe.Sizeof(x) {
	case 1:
		return run[D, uint8](s, dst, src, p, bySize[D](tileUint8Uint8Kernel, tileUint16Uint8Kernel, tileUint32Uint8Kernel, tileUint64Uint8Kernel))
	case 2:
		return run[D, uint16](s, dst, src, p, bySize[D](tileUint8Uint16Kernel, tileUint16Uint16Kernel, tileUint32Uint16Kernel, tileUint64Uint16Kernel))
	case 4:
		return run[D, uint32](s, dst, src, p, bySize[D](tileUint8Uint32Kernel, tileUint16Uint32Kernel, tileUint32Uint32Kernel, tileUint64Uint32Kernel))
	}
	return run[D, uint64](s, dst, src, p, bySize[D](tileUint8Uint64Kernel, tileUint16Uint64Kernel, tileUint32Uint64Kernel, tileUint64Uint64Kernel))
}

// bySize returns the kernel for W's size.
func bySize[W word](of1, of2, of4, of8 *abi.Kernel) *abi.Kernel {
	switch unsafe.Sizeof(W(0)) {
	case 1:
		return of1
	case 2:
		return of2
	case 4:
		return of4
	}
	return of8
}

func tileLength(dst, src *core.Matrix) int {
	return tuning.ConvertBlock * tuning.ConvertItems(max(dst.Elem, src.Elem))
}

func newPlan(dst, src *core.Matrix) plan {
	piece := vectorBytes / max(dst.Elem, src.Elem)
	pastPiece := func(m *core.Matrix) int { return int(m.Mem.Addr()/uint64(m.Elem)) & (piece - 1) }
	p := plan{n: dst.Rows * dst.Cols}
	if dst.Dense() && src.Dense() {
		if p.aligned = pastPiece(dst) == pastPiece(src); p.aligned {
			p.skip = pastPiece(dst)
		}
		return p
	}
	p.rows, p.dstGap, p.srcGap = dst.Rows, dst.Stride-dst.Rows, src.Stride-src.Rows
	p.byRows = intmath.NewSmallDivisor(min(p.rows, tileLength(dst, src)))
	p.aligned = (pastPiece(dst)|pastPiece(src)|p.rows|p.dstGap|p.srcGap)&(piece-1) == 0
	return p
}

func run[D, S word](s *core.Stream, dst, src *core.Matrix, p *plan, kernel *abi.Kernel) error {
	if s.Device().RunsGo() {
		p := *p
		return core.RunGoKernel(s, func(mem [][]byte) error { return onCPU(parallel.Elements[D](mem[0]), parallel.Elements[S](mem[1]), p) },
			core.Use{Name: "dst", Mem: dst.Mem, Access: core.Write}, core.Use{Name: "src", Mem: src.Mem, Access: core.Read})
	}
	var a launch.Args
	a.Begin(kernel, s)
	a.Write(dst.Mem)
	a.Read(src.Mem)
	launch.Value(&a, *p)
	return a.Run(intmath.CeilDiv(p.n+p.skip, tileLength(dst, src)), 0)
}

func onCPU[D, S word](dst []D, src []S, p plan) error {
	const perTask, batch = parallel.WorkerBytes / 4, 512
	if p.rows == 0 {
		p.rows = p.n
	}
	return parallel.For(intmath.CeilDiv(p.n, perTask), func(task int) {
		var widened [batch]float32
		i, end := task*perTask, min((task+1)*perTask, p.n)
		for col := i / p.rows; i < end; {
			n := min(batch, end-i, (col+1)*p.rows-i)
			convertAll(dst[i+col*p.dstGap:][:n], src[i+col*p.srcGap:][:n], widened[:n], p.to, p.from)
			if i += n; i == (col+1)*p.rows {
				col++
			}
		}
	})
}
