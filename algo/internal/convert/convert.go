// Package convert changes the type of numbers. There is a kernel for each pair of sizes, which is told the two kinds:
// memory bounds it, so the choice costs nothing, and 16 kernels serve all pairs of types.
package convert

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// Run enqueues the conversion of src's numbers to dst's. They have one shape, and are not empty.
func Run(s *core.Stream, dst, src *core.Matrix, to, from Kind) error {
	d, x := bits.TrailingZeros(uint(dst.Elem)), bits.TrailingZeros(uint(src.Elem))
	if s.Device().RunsGo() {
		return [4][4]func(s *core.Stream, dst, src core.Matrix, to, from Kind) error{
			{runOnCPU[uint8, uint8], runOnCPU[uint8, uint16], runOnCPU[uint8, uint32], runOnCPU[uint8, uint64]},
			{runOnCPU[uint16, uint8], runOnCPU[uint16, uint16], runOnCPU[uint16, uint32], runOnCPU[uint16, uint64]},
			{runOnCPU[uint32, uint8], runOnCPU[uint32, uint16], runOnCPU[uint32, uint32], runOnCPU[uint32, uint64]},
			{runOnCPU[uint64, uint8], runOnCPU[uint64, uint16], runOnCPU[uint64, uint32], runOnCPU[uint64, uint64]},
		}[d][x](s, *dst, *src, to, from)
	}
	return call{s, dst, src, to, from}.launchAll([4][4]*abi.Kernel{
		{tileUint8Uint8Kernel, tileUint8Uint16Kernel, tileUint8Uint32Kernel, tileUint8Uint64Kernel},
		{tileUint16Uint8Kernel, tileUint16Uint16Kernel, tileUint16Uint32Kernel, tileUint16Uint64Kernel},
		{tileUint32Uint8Kernel, tileUint32Uint16Kernel, tileUint32Uint32Kernel, tileUint32Uint64Kernel},
		{tileUint64Uint8Kernel, tileUint64Uint16Kernel, tileUint64Uint32Kernel, tileUint64Uint64Kernel},
	}[d][x])
}

type call struct {
	s        *core.Stream
	dst, src *core.Matrix
	to, from Kind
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
