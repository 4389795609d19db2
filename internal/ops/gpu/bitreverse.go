package gpu

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	reverseSquareKernels = newTileKernels("bitreverse")
	reverseShortKernels  = newTileKernels("bitreverse_short")
	reverseSwapKernels   = newWordKernels("bitreverse_swap")
)

// A bitReversal is the operands of BitReverse.
type bitReversal struct {
	dst, src *core.Matrix
	inPlace  bool
}

// BitReverse sets dst[reverse(i), j] = src[i,j]. inPlace says that dst is exactly src.
func BitReverse(s *core.Stream, dst, src *core.Matrix, inPlace bool) error {
	b := bitReversal{dst, src, inPlace}
	length := height(b.src)
	tiny := length < 4*tinyColumn && (!b.dst.Dense() || !b.src.Dense())
	switch {
	case b.src.Rows <= 2 && b.inPlace:
		return nil
	case b.src.Rows <= 2:
		return Pad(s, dst, src)
	case tiny && !b.inPlace:
		return b.launchPermutation(s)
	case tiny || b.src.Elem > tileElement:
		return b.launchSwaps(s)
	case length <= 2*tileBytes || length+lineBytes*4 <= sharedLimit(s) && cutsSectors(int(b.dst.Mem.Addr())|pitch(b.dst)):
		// Whole columns have far fewer ends than the runs of a square.
		return b.launchShort(s)
	}
	return b.launchSquares(s)
}

// launchPermutation takes each bit of a row as an axis, so it is for few rows.
func (b *bitReversal) launchPermutation(s *core.Stream) error {
	size, length := b.src.Elem, height(b.src)
	m := move{dst: b.dst.Mem, src: b.src.Mem, size: size}
	for dst, src := size, length/2; dst < length; dst, src = 2*dst, src/2 {
		m.add(axis{2, dst, src})
	}
	m.add(axis{b.src.Cols, pitch(b.dst), pitch(b.src)})
	return m.launch(s)
}

// reversal is Reversal in ptx/bitreverse.cu, which both tiled kernels start with.
type reversal struct {
	dst, src             uint64
	dstStride, srcStride uint64
}

func (b *bitReversal) reversal() reversal {
	length := height(b.src)
	return reversal{b.dst.Mem.Addr(), b.src.Mem.Addr(), uint64(max(pitch(b.dst), length)), uint64(max(pitch(b.src), length))}
}

func (r reversal) grains() (dst, src int) { return int(r.dst | r.dstStride), int(r.src | r.srcStride) }

// reverseSquares is Squares in ptx/bitreverse.cu.
type reverseSquares struct {
	reversal
	tile                                   tile
	sideBits, middleBits, nearBits, second uint32
}

func (b *bitReversal) launchSquares(s *core.Stream) error {
	size, bits, squares := b.src.Elem, log2(b.src.Rows), 1+int(flag(b.inPlace))
	args := reverseSquares{reversal: b.reversal()}
	dstGrain, srcGrain := args.grains()
	// A side of a square has a vector to each lane of a warp, or half that if no sectors are cut.
	want := reversedRun << flag(cutsSectors(dstGrain|size<<4))
	sideBits := min(max(log2(2*intmath.CeilDiv(want, size)-1), log2(2*tileBytes/squares/size)/2), bits/2)
	square := func(grain int) runs {
		return newRuns(1<<sideBits, size<<sideBits, evenSpacing(height(b.src)>>sideBits), grain|size<<sideBits)
	}
	space := func() int { return sharedBytes(tilePitch(square(srcGrain), size) << sideBits) }
	for squares*space() > sharedLimit(s) {
		sideBits--
	}

	middleBits := bits - 2*sideBits
	args.sideBits, args.middleBits, args.nearBits = uint32(sideBits), uint32(middleBits), uint32(min(reversedNearBits, middleBits/2))
	args.second = uint32((squares - 1) * space())
	var threads int
	args.tile, threads = newTile(square(dstGrain), square(srcGrain), size, tilePitch(square(srcGrain), size), leastThreads, mostThreads/squares)
	args.tile.cutEnds = flag(cutsSectors(dstGrain | size<<sideBits))
	shape := backend.Shape{Grid: [3]int{b.src.Cols << middleBits}, Block: [3]int{threads, squares}, SharedBytes: squares * space()}
	return launchShape(s, reverseSquareKernels.choose(size, dstGrain|srcGrain), shape, &args, writes(b.dst.Mem), reads(b.src.Mem))
}

// reverseShort is Short in ptx/bitreverse.cu.
type reverseShort struct {
	reversal
	cols           uint64
	tile           tile
	tileCols, bits uint32
}

func (b *bitReversal) launchShort(s *core.Stream) error {
	size, length := b.src.Elem, height(b.src)
	args := reverseShort{reversal: b.reversal(), cols: uint64(b.src.Cols), bits: uint32(log2(b.src.Rows))}
	dstGrain, srcGrain := args.grains()
	pitch := length
	if !b.src.Dense() {
		pitch = tilePitch(newRuns(1, length, evenSpacing(int(args.srcStride)), srcGrain), size)
	}
	cols := min(max(2*tileBytes/pitch, 1), b.src.Cols)
	args.tileCols = uint32(cols)
	columns := func(stride uint64, grain int) runs {
		if int(stride) == length {
			return newRuns(1, cols*length, evenSpacing(length), grain)
		}
		return newRuns(cols, length, evenSpacing(int(stride)), grain)
	}
	src := columns(args.srcStride, srcGrain)
	g := grid{blocks: intmath.CeilDiv(b.src.Cols, cols), sharedBytes: sharedBytes(cols * pitch)}
	args.tile, g.threads = newTile(columns(args.dstStride, dstGrain), src, size, pitch, leastThreads, mostThreads)
	args.tile.cutEnds = flag(cutsSectors(dstGrain | length))
	args.tile.ragged = args.tile.cutEnds & flag(!b.dst.Dense() && !b.inPlace)
	return launch(s, reverseShortKernels.choose(size, dstGrain|srcGrain), g, &args, writes(b.dst.Mem), reads(b.src.Mem))
}

// reverseSwap is Swap in ptx/bitreverse.cu.
type reverseSwap struct {
	source
	size divisor
	bits uint64
}

func (b *bitReversal) launchSwaps(s *core.Stream) error {
	size := b.src.Elem
	args := remap[reverseSwap]{newTarget(b.dst), reverseSwap{newSource(b.src), newDivisor(size), uint64(log2(b.src.Rows))}}
	width := args.dst.alignment(alignment(int(args.m.base|args.m.stride)|size, vectorBytes))
	args.dst.ragged &= flag(!b.inPlace) // then the loads bring the sectors in
	g := args.dst.stepAcross(stroke{width, wordStroke(width).steps / 2}, height(b.dst))
	return launch(s, reverseSwapKernels[log2(width)], g, &args, writes(b.dst.Mem), reads(b.src.Mem))
}
