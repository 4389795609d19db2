package ops

import (
	"math"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/cpuops"
)

var squareKernels = [...]kernel{newKernel("inplace_square_1"), newKernel("inplace_square_2"), newKernel("inplace_square_4")}

var (
	// squareTileBytes is the most that a tile has, with its padding. Two fit the shared memory of every GPU.
	squareTileBytes = 22 << 10
	// squareGroup is how many tiles lie side by side among the blocks in flight.
	squareGroup   = 32
	squareThreads = 256
)

// A squareJob transposes a square in place.
type squareJob struct{ m core.Matrix }

func (j squareJob) inGo(mem [][]byte) { cpuops.TransposeSquare(goMatrix(j.m, mem[0])) }

// squareArgs is Square in ptx/inplace_square.cu.
type squareArgs struct {
	base, n, stride           uint64
	group, distances          divisor
	size, width               smallDivisor
	depth, tiles, side, pitch uint32
}

func (j squareJob) launch(s *core.Stream) error {
	const word, mostWidth = 4, 128
	m := &j.m
	side := min(m.Rows, squareSide(m.Elem))
	tiles, columnPitch := ceilDiv(m.Rows, side), squarePitch(side, m.Elem)
	groups, distances := ceilDiv(tiles, squareGroup), tiles/2+1
	group := ceilDiv(tiles, groups)
	words := ceilDiv(side*m.Elem, word)
	width := ceilDiv(words, ceilDiv(words, mostWidth))
	depth := min(roundUp(side, word), max(1, squareThreads/width/word)*word)
	args := squareArgs{
		base: m.Mem.Addr(), n: uint64(m.Rows), stride: uint64(pitch(m)),
		group: newDivisor(group), distances: newDivisor(distances), size: newSmallDivisor(m.Elem), width: newSmallDivisor(width),
		depth: uint32(depth), tiles: uint32(tiles), side: uint32(side), pitch: uint32(columnPitch),
	}
	k := squareKernels[log2(alignment(int(args.base)|m.Elem, word))]
	return launch(s, k, grid{group * distances * groups, width * depth, 2 * roundUp(side*columnPitch, word)}, &args, writes(m.Mem))
}

// squareSide returns the side of the largest tile that fits, with columns of whole pairs of sectors if it can.
func squareSide(size int) int {
	side := int(math.Sqrt(float64(squareTileBytes / size)))
	for side > 1 && side*squarePitch(side, size) > squareTileBytes {
		side--
	}
	unit := 2 * sectorBytes / alignment(size, 2*sectorBytes)
	for unit > side {
		unit /= 2
	}
	return side / unit * unit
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
