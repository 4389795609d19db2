package ops

import (
	"math"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/cpuops"
)

var squareKernels = [...]kernel{newKernel("inplace_square_1"), newKernel("inplace_square_2"), newKernel("inplace_square_4")}

var (
	// squareTileBytes is the most that a tile has, with its padding. Two fit the shared memory of every GPU.
	squareTileBytes = 24 << 10
	// squareGroup is how many tiles lie side by side among the blocks in flight.
	squareGroup = 8
	// squareSteps is steps in ptx/inplace_square.cu.
	squareSteps = 8
	squareUnit  = 128
)

// squareElement is the size of the largest element of which a block holds a square.
const squareElement = 1024

// A squareJob transposes a square in place.
type squareJob struct{ m core.Matrix }

func (j squareJob) inGo(mem [][]byte) { cpuops.TransposeSquare(goMatrix(j.m, mem[0])) }

// squareArgs is Square in ptx/inplace_square.cu.
type squareArgs struct {
	base, n, stride, step uint64
	group, distances      divisor
	size, width, depth    smallDivisor
	tiles, side, pitch    uint32
}

func (j squareJob) launch(s *core.Stream) error {
	m := &j.m
	unit := alignment(int(m.Mem.Addr())|m.Elem, 4)
	side := min(m.Rows, squareSide(m.Elem, unit))
	tiles, columnPitch := ceilDiv(m.Rows, side), squarePitch(side, m.Elem)
	groups, distances := ceilDiv(tiles, squareGroup), tiles/2+1
	group := ceilDiv(tiles, groups)
	width, depth := squareThreads(side, m.Elem, unit)
	args := squareArgs{
		base: m.Mem.Addr(), n: uint64(m.Rows), stride: uint64(pitch(m)), step: uint64(depth * pitch(m)),
		group: newDivisor(group), distances: newDivisor(distances), size: newSmallDivisor(m.Elem), width: newSmallDivisor(width),
		depth: newSmallDivisor(depth), tiles: uint32(tiles), side: uint32(side), pitch: uint32(columnPitch),
	}
	g := grid{blocks: group * distances * groups, threads: width * depth, sharedBytes: 2 * roundUp(side*columnPitch, 4)}
	return launch(s, squareKernels[log2(unit)], g, &args, writes(m.Mem))
}

// squareThreads returns the threads along and across the columns of a tile. Whole warps take a word each. The
// columns of a thread must be equally misaligned, as every fourth is.
func squareThreads(side, size, unit int) (width, depth int) {
	return roundUp(side*size, lineBytes) / 4, roundUp(ceilDiv(side, squareSteps), 4/unit)
}

// squareSide returns the side of the largest tile that fits a block, with columns of whole cache lines if it can.
func squareSide(size, unit int) int {
	const mostThreads = 1024
	side := int(math.Sqrt(float64(squareTileBytes / size)))
	for ; side > 1; side-- {
		if width, depth := squareThreads(side, size, unit); width*depth <= mostThreads && side*squarePitch(side, size) <= squareTileBytes {
			break
		}
	}
	aligned := squareUnit / alignment(size, squareUnit)
	for aligned > side {
		aligned /= 2
	}
	return side / aligned * aligned
}

// squarePitch returns the bytes from one column of a tile to the next. It leaves room for three bytes of
// misalignment, and spreads a row over the banks as if it were contiguous.
func squarePitch(side, size int) int {
	banks := 128
	if size <= 2 || side == 1 { // then any odd multiple of the size does it
		banks = 4
	}
	return roundUp(side*size+3-size%banks, banks) + size%banks
}
