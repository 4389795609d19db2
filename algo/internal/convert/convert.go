// Package convert changes the type of numbers. There is a kernel for each pair of sizes, which is told the two kinds:
// memory bounds it, so the choice costs nothing, and 16 kernels serve all pairs of types.
package convert

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// Run enqueues the conversion of numbers of type S to D. dst and src have one shape, and are not empty.
func Run[D, S any](s *core.Stream, dst, src *core.Matrix) error {
	c := call{s, dst, src, kindOf[D](), kindOf[S]()}
	var d D
	switch unsafe.Sizeof(d) { // a constant, so the linker drops the other sizes
	case 1:
		return runTo[uint8, S](c)
	case 2:
		return runTo[uint16, S](c)
	case 4:
		return runTo[uint32, S](c)
	}
	return runTo[uint64, S](c)
}

type call struct {
	s        *core.Stream
	dst, src *core.Matrix
	to, from kind
}

func runTo[D word, S any](c call) error {
	var x S
	switch unsafe.Sizeof(x) {
	case 1:
		return run[D, uint8](c, bySize[D](tileUint8Uint8Kernel, tileUint16Uint8Kernel, tileUint32Uint8Kernel, tileUint64Uint8Kernel))
	case 2:
		return run[D, uint16](c, bySize[D](tileUint8Uint16Kernel, tileUint16Uint16Kernel, tileUint32Uint16Kernel, tileUint64Uint16Kernel))
	case 4:
		return run[D, uint32](c, bySize[D](tileUint8Uint32Kernel, tileUint16Uint32Kernel, tileUint32Uint32Kernel, tileUint64Uint32Kernel))
	}
	return run[D, uint64](c, bySize[D](tileUint8Uint64Kernel, tileUint16Uint64Kernel, tileUint32Uint64Kernel, tileUint64Uint64Kernel))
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

func run[D, S word](c call, kernel *abi.Kernel) error {
	if c.s.Device().RunsGo() {
		return runOnCPU[D, S](c)
	}
	return c.launchAll(kernel)
}

func (c call) tileLength() int {
	return tuning.ConvertBlock * tuning.ConvertItems(max(c.dst.Elem, c.src.Elem))
}

// launchAll takes one launch, unless a tile would span gigabytes of gaps.
func (c call) launchAll(kernel *abi.Kernel) error {
	const mostGaps = 1 << 31 // in a tile, in elements
	rows, cols := c.dst.Rows, c.dst.Cols
	gap := max(c.dst.Stride, c.src.Stride) - rows
	if cols == 1 || gap == 0 || gap <= mostGaps/(c.tileLength()/rows+1) {
		return c.launch(kernel)
	}
	for col, group := 0, mostGaps/gap+1; col < cols; col += group {
		n := min(group, cols-col)
		dst, src := c.dst.Sub(0, col, rows, n), c.src.Sub(0, col, rows, n)
		if err := (call{c.s, &dst, &src, c.to, c.from}).launch(kernel); err != nil {
			return err
		}
	}
	return nil
}

func (c call) launch(kernel *abi.Kernel) error {
	dst, src, length := c.dst, c.src, c.tileLength()
	piece := vectorBytes / max(dst.Elem, src.Elem)
	pastPiece := func(m *core.Matrix) uint32 { return uint32(m.Mem.Addr()/uint64(m.Elem)) & uint32(piece-1) }
	p := plan{to: c.to, from: c.from}
	if dst.Dense() && src.Dense() {
		if p.aligned = pastPiece(dst) == pastPiece(src); p.aligned {
			p.skip = pastPiece(dst)
		}
	} else {
		p.rows, p.dstGap, p.srcGap = dst.Rows, uint32(dst.Stride-dst.Rows), uint32(src.Stride-src.Rows)
		p.byRows = intmath.NewSmallDivisor(min(p.rows, length))
		p.aligned = (pastPiece(dst)|pastPiece(src)|uint32(p.rows)|p.dstGap|p.srcGap)&uint32(piece-1) == 0
	}
	last := dst.Rows*dst.Cols + int(p.skip) - 1
	p.lastTile, p.lastSize = uint32(last/length), uint32(last%length+1)

	var a launch.Args
	a.Begin(kernel, c.s)
	a.Write(dst.Mem)
	a.Read(src.Mem)
	launch.Value(&a, p)
	return a.Run(last/length+1, 0)
}
