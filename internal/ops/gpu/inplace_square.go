package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

const (
	// squareTileBytes is the most that a tile has, with its padding. Two fit the shared memory of every GPU.
	squareTileBytes = 24 << 10
	// squareGroup is how many tiles lie side by side among the blocks in flight.
	squareGroup = 8
	// MaxSquareElement is the size of the largest element of which a block holds a square.
	MaxSquareElement = 1024
)

// A squareKernel is one of those in ptx/inplace_square.cu.
type squareKernel struct {
	kernel
	unit       int // bytes that it gathers at a time
	steps      int // the most columns of a tile for one thread
	maxThreads int // with which two blocks still share a multiprocessor
}

var (
	squareKernels = [...]squareKernel{
		{newKernel("inplace_square_1"), 1, squareSteps, maxSquareThreads / 2},
		{newKernel("inplace_square_2"), 2, squareSteps, maxSquareThreads / 2},
		{newKernel("inplace_square_4"), 4, squareSteps, maxSquareThreads / 2},
	}
	fewColumnsKernel = squareKernel{newKernel("inplace_square_few"), 1, fewSquareSteps, maxSquareThreads}
)

// TransposeSquare transposes a square in place, in one launch.
func TransposeSquare(s *core.Stream, m *core.Matrix) error {
	k := squareKernels[log2(alignment(int(m.Mem.Addr())|m.Elem, 4))]
	side := k.side(m.Elem)
	if k.unit == 1 && side < 3*k.steps { // then a thread would use few of its steps
		k = fewColumnsKernel
		side = min(k.side(m.Elem), 4*k.steps) // any more would double the threads
	}
	side = min(side, m.Rows)
	tiles, columnPitch := intmath.CeilDiv(m.Rows, side), squarePitch(side, m.Elem)
	groups, distances := intmath.CeilDiv(tiles, squareGroup), tiles/2+1
	group := intmath.CeilDiv(tiles, groups)
	width, depth := k.threads(side, m.Elem)
	args := squareArgs{
		base: m.Mem.Addr(), n: uint64(m.Rows), stride: uint64(pitch(m)), step: uint64(depth * pitch(m)),
		group: newDivisor(group), distances: newDivisor(distances),
		size: newSmallDivisor(m.Elem), width: newSmallDivisor(width), depth: newSmallDivisor(depth),
		tiles: uint32(tiles), side: uint32(side), pitch: uint32(columnPitch),
	}
	cfg := launchConfig{blocks: group * distances * groups, threads: width * depth, sharedBytes: 2 * intmath.RoundUp(side*columnPitch, 4)}
	return launch(s, k.kernel, cfg, &args, operands{dst: &m.Mem})
}

// threads returns the threads along and across the columns of a tile: whole warps, a word to each thread.
// The columns of a thread must be equally misaligned, as every fourth is.
func (k squareKernel) threads(side, size int) (width, depth int) {
	return intmath.RoundUp(side*size, lineBytes) / 4, intmath.RoundUp(intmath.CeilDiv(side, k.steps), 4/k.unit)
}

// side returns the side of the largest tile that fits a block, with columns as well aligned as they can be.
func (k squareKernel) side(size int) int {
	side := int(math.Sqrt(float64(squareTileBytes / size)))
	for ; side > 1; side-- {
		if width, depth := k.threads(side, size); width*depth <= k.maxThreads && side*squarePitch(side, size) <= squareTileBytes {
			break
		}
	}
	aligned := min(lineBytes/alignment(size, lineBytes), 1<<log2(side))
	if k.unit < 4 && size > 3 { // whole lines would cost too much of the tile
		aligned = min(aligned, 4)
	}
	return side / aligned * aligned
}

// squarePitch returns the bytes from one column of a tile to the next. It leaves room for three bytes of
// misalignment, and spreads a row over the banks as if it were contiguous.
func squarePitch(side, size int) int {
	banks := bankCycleBytes
	if size <= 2 { // then any odd multiple of the size does it
		banks = 4
	}
	return intmath.RoundUp(side*size+3-size%banks, banks) + size%banks
}
