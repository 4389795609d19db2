package ops

import (
	"cmp"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/views"
)

// BitReverse moves each row to the index with the reversed bits: dst[reverse(i), j] = src[i,j].
// The number of rows is a power of two. dst may be exactly src.
func BitReverse[T any](s *driver.Stream, dst, src views.View[T]) error {
	return errs.In("ops.BitReverse", bitReverse((*core.Stream)(s), pairOf(dst, src)))
}

func bitReverse(s *core.Stream, p pair) error {
	if err := cmp.Or(p.usable(s), p.want(p.src.Rows, p.src.Cols)); err != nil {
		return err
	}
	if rows := p.src.Rows; rows > 0 && !isPowerOfTwo(rows) {
		return badShape("src has %d rows, which is not a power of two", rows)
	}
	j := bitReverseJob{p}
	if j.inPlace() {
		return run(s, j, writes(p.dst.Mem), reads(p.src.Mem))
	}
	return runPair(s, j, &p)
}

type bitReverseJob struct{ pair }

func (j *bitReverseJob) inPlace() bool {
	return j.dst.Mem.Addr() == j.src.Mem.Addr() && pitch(&j.dst) == pitch(&j.src)
}

func (j bitReverseJob) inGo(mem [][]byte) { cpu.BitReverse(j.goMatrices(mem)) }

var (
	reverseSquareKernels = newTileKernels("bitreverse")
	reverseShortKernels  = newTileKernels("bitreverse_short")
	reverseSwapKernels   = newWordKernels("bitreverse_swap")
)

func (j bitReverseJob) launch(s *core.Stream) error {
	length := height(&j.src)
	tiny := length < 4*tinyColumn && (!j.dst.Dense() || !j.src.Dense())
	switch {
	case j.src.Rows <= 2 && j.inPlace():
		return nil
	case j.src.Rows <= 2:
		return padJob(j).launch(s)
	case tiny && !j.inPlace():
		return j.launchPermutation(s)
	case tiny || j.src.Elem > tileElement:
		return j.launchSwaps(s)
	case length <= 2*tileBytes || length+lineBytes*4 <= sharedLimit(s) && cutsSectors(int(j.dst.Mem.Addr())|pitch(&j.dst)):
		// Whole columns have far fewer ends than the runs of a square.
		return j.launchShort(s)
	}
	return j.launchSquares(s)
}

// launchPermutation takes each bit of a row as an axis, so it is for few rows.
func (j *bitReverseJob) launchPermutation(s *core.Stream) error {
	size, length := j.src.Elem, height(&j.src)
	m := move{dst: j.dst.Mem, src: j.src.Mem, size: size}
	for dst, src := size, length/2; dst < length; dst, src = 2*dst, src/2 {
		m.add(axis{2, dst, src})
	}
	m.add(axis{j.src.Cols, pitch(&j.dst), pitch(&j.src)})
	return m.launch(s)
}

// reversal is Reversal in ptx/bitreverse.cu, which both tiled kernels start with.
type reversal struct {
	dst, src             uint64
	dstStride, srcStride uint64
}

func (j *bitReverseJob) reversal() reversal {
	length := height(&j.src)
	return reversal{j.dst.Mem.Addr(), j.src.Mem.Addr(), uint64(max(pitch(&j.dst), length)), uint64(max(pitch(&j.src), length))}
}

func (r reversal) grains() (dst, src int) { return int(r.dst | r.dstStride), int(r.src | r.srcStride) }

// reverseSquares is Squares in ptx/bitreverse.cu.
type reverseSquares struct {
	reversal
	tile                                   tile
	sideBits, middleBits, nearBits, second uint32
}

func (j *bitReverseJob) launchSquares(s *core.Stream) error {
	size, bits, squares := j.src.Elem, log2(j.src.Rows), 1+int(flag(j.inPlace()))
	args := reverseSquares{reversal: j.reversal()}
	dstGrain, srcGrain := args.grains()
	// A side of a square has a vector to each lane of a warp, or half that if no sectors are cut.
	want := reversedRun << flag(cutsSectors(dstGrain|size<<4))
	sideBits := min(max(log2(2*ceilDiv(want, size)-1), log2(2*tileBytes/squares/size)/2), bits/2)
	square := func(grain int) runs {
		return newRuns(1<<sideBits, size<<sideBits, evenSpacing(height(&j.src)>>sideBits), grain|size<<sideBits)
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
	shape := backend.Shape{Grid: [3]int{j.src.Cols << middleBits}, Block: [3]int{threads, squares}, SharedBytes: squares * space()}
	return launchShape(s, reverseSquareKernels.choose(size, dstGrain|srcGrain), shape, &args, writes(j.dst.Mem), reads(j.src.Mem))
}

// reverseShort is Short in ptx/bitreverse.cu.
type reverseShort struct {
	reversal
	cols           uint64
	tile           tile
	tileCols, bits uint32
}

func (j *bitReverseJob) launchShort(s *core.Stream) error {
	size, length := j.src.Elem, height(&j.src)
	args := reverseShort{reversal: j.reversal(), cols: uint64(j.src.Cols), bits: uint32(log2(j.src.Rows))}
	dstGrain, srcGrain := args.grains()
	pitch := length
	if !j.src.Dense() {
		pitch = tilePitch(newRuns(1, length, evenSpacing(int(args.srcStride)), srcGrain), size)
	}
	cols := min(max(2*tileBytes/pitch, 1), j.src.Cols)
	args.tileCols = uint32(cols)
	columns := func(stride uint64, grain int) runs {
		if int(stride) == length {
			return newRuns(1, cols*length, evenSpacing(length), grain)
		}
		return newRuns(cols, length, evenSpacing(int(stride)), grain)
	}
	src := columns(args.srcStride, srcGrain)
	g := grid{blocks: ceilDiv(j.src.Cols, cols), sharedBytes: sharedBytes(cols * pitch)}
	args.tile, g.threads = newTile(columns(args.dstStride, dstGrain), src, size, pitch, leastThreads, mostThreads)
	args.tile.cutEnds = flag(cutsSectors(dstGrain | length))
	args.tile.ragged = args.tile.cutEnds & flag(!j.dst.Dense() && !j.inPlace())
	return launch(s, reverseShortKernels.choose(size, dstGrain|srcGrain), g, &args, writes(j.dst.Mem), reads(j.src.Mem))
}

// reverseSwap is Swap in ptx/bitreverse.cu.
type reverseSwap struct {
	source
	size divisor
	bits uint64
}

func (j *bitReverseJob) launchSwaps(s *core.Stream) error {
	size := j.src.Elem
	args := remap[reverseSwap]{newTarget(&j.dst), reverseSwap{newSource(&j.src), newDivisor(size), uint64(log2(j.src.Rows))}}
	width := args.dst.alignment(alignment(int(args.m.base|args.m.stride)|size, vectorBytes))
	args.dst.ragged &= flag(!j.inPlace()) // then the loads bring the sectors in
	g := args.dst.stepAcross(stroke{width, wordStroke(width).steps / 2}, height(&j.dst))
	return launch(s, reverseSwapKernels[log2(width)], g, &args, writes(j.dst.Mem), reads(j.src.Mem))
}
