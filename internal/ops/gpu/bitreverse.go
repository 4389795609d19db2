package gpu

import (
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	reverseSquareKernels = newTileKernels("bitreverse")
	reverseShortKernels  = newTileKernels("bitreverse_short")
	reverseColumns       = &columnKernels{words: [3]kernel{newKernel("bitreverse_columns_1")}}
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
	tiny := length < 4*tinyColumn && (!dense(b.dst) || !dense(b.src))
	switch {
	case b.src.Rows <= 2 && b.inPlace:
		return nil
	case b.src.Rows <= 2:
		return Pad(s, dst, src)
	}
	if launched, err := b.tryColumns(s); launched {
		return err
	}
	switch {
	case tiny && !b.inPlace:
		return b.launchPermutation(s)
	case tiny || b.src.Elem > maxTileElement:
		return b.launchSwaps(s)
	case length <= 2*tileBytes || length+lineBytes*4 <= sharedLimit(s) && (b.inPlace || cutsSectors(int(b.dst.Mem.Addr())|pitch(b.dst)|b.src.Elem<<4)):
		// Whole columns have far fewer ends than the runs of a square.
		return b.launchShort(s)
	}
	return b.launchSquares(s)
}

func (b *bitReversal) srcMap() reverseMap {
	return reverseMap{newSource(b.src), newDivisor(b.src.Elem), uint64(log2(b.src.Rows))}
}

// tryColumns launches the kernel that gathers words from whole columns, if those are short and have small misaligned elements.
func (b *bitReversal) tryColumns(s *core.Stream) (launched bool, err error) {
	if b.dst.Mem.Size() <= smallCopy || dense(b.dst) || height(b.src) > maxReversedColumn || height(b.src) < minGappedSrc && !b.inPlace {
		return false, nil
	}
	m := b.srcMap()
	t := newColumnTiling(b.dst, b.src, m.pattern(b.src.Elem, b.src.Elem))
	t.inPlace = b.inPlace
	k := t.choose(reverseColumns)
	if k == nil {
		return false, nil
	}
	return true, launchColumns(s, k, &t, m, moves(&b.dst.Mem, &b.src.Mem))
}

// launchPermutation takes each bit of a row as an axis, so it is for few rows.
func (b *bitReversal) launchPermutation(s *core.Stream) error {
	size, length := b.src.Elem, height(b.src)
	var c stridedCopy
	c.start(&b.dst.Mem, &b.src.Mem, size)
	for dst, src := size, length/2; dst < length; dst, src = 2*dst, src/2 {
		c.add(axis{2, dst, src})
	}
	c.add(axis{b.src.Cols, pitch(b.dst), pitch(b.src)})
	return c.launch(s)
}

func (b *bitReversal) operands() reverseOperands {
	length := height(b.src)
	return reverseOperands{b.dst.Mem.Addr(), b.src.Mem.Addr(), uint64(max(pitch(b.dst), length)), uint64(max(pitch(b.src), length))}
}

func (r reverseOperands) alignMasks() (dst, src int) {
	return int(r.dst | r.dstStride), int(r.src | r.srcStride)
}

// launchSquares gives each block a square of rows, or in place the two squares that it swaps.
func (b *bitReversal) launchSquares(s *core.Stream) error {
	size, bits, squares := b.src.Elem, log2(b.src.Rows), 1+int(flag(b.inPlace))
	args := reverseSquaresArgs{reverseOperands: b.operands()}
	dstAlignMask, srcAlignMask := args.alignMasks()
	// A run of a square is one vector for each lane of a warp, or half as long if no sectors are cut.
	cut := cutsSectors(dstAlignMask | size<<4)
	sideBits := max(log2(2*intmath.CeilDiv(reversedRun<<flag(cut), size)-1), log2(2*tileBytes/squares/size)/2)
	if cut && !b.inPlace && size<<(2*sideBits) <= tileBytes { // the tile has room for runs with fewer ends
		sideBits++
	}
	sideBits = min(sideBits, bits/2)
	square := func(alignMask int) runs {
		return newRuns(1<<sideBits, size<<sideBits, evenSpacing(height(b.src)>>sideBits), alignMask|size<<sideBits)
	}
	space := func() int { return sharedBytes(tilePitch(square(srcAlignMask), size, isFew(size)) << sideBits) }
	limit := sharedLimit(s)
	if size == 1 && b.inPlace && cut { // for runs with fewer ends
		limit = soleBlockLimit(s)
	}
	for squares*space() > limit {
		sideBits--
	}

	middleBits := bits - 2*sideBits
	args.sideBits, args.middleBits, args.nearBits = uint32(sideBits), uint32(middleBits), uint32(min(reversedNearBits, middleBits/2))
	args.secondTile = uint32((squares - 1) * space())
	var threads int
	args.tile, threads = newTileLayout(square(dstAlignMask), square(srcAlignMask), size, tilePitch(square(srcAlignMask), size, isFew(size)), minTileThreads, maxTileThreads/squares)
	args.tile.partialEnds = flag(cutsSectors(dstAlignMask | size<<sideBits))
	cfg := launchConfig{b.src.Cols << middleBits, threads, squares * space()}
	k := reverseSquareKernels.choose(size, dstAlignMask|srcAlignMask, isFew(size))
	return launchLayers(s, k, cfg, squares, elem.BytesOf(&args), moves(&b.dst.Mem, &b.src.Mem))
}

// launchShort gives each block several whole columns.
func (b *bitReversal) launchShort(s *core.Stream) error {
	size, length := b.src.Elem, height(b.src)
	args := reverseShortArgs{reverseOperands: b.operands(), cols: uint64(b.src.Cols), bits: uint32(log2(b.src.Rows))}
	dstAlignMask, srcAlignMask := args.alignMasks()
	pitch := length
	if !dense(b.src) {
		pitch = tilePitch(newRuns(1, length, evenSpacing(int(args.srcStride)), srcAlignMask), size, false)
	}
	cols := min(max(2*tileBytes/pitch, 1), b.src.Cols)
	args.tileCols = uint32(cols)
	columns := func(stride uint64, alignMask int) runs {
		if int(stride) == length {
			return newRuns(1, cols*length, evenSpacing(length), alignMask)
		}
		return newRuns(cols, length, evenSpacing(int(stride)), alignMask)
	}
	src := columns(args.srcStride, srcAlignMask)
	cfg := launchConfig{blocks: intmath.CeilDiv(b.src.Cols, cols), sharedBytes: sharedBytes(cols * pitch)}
	args.tile, cfg.threads = newTileLayout(columns(args.dstStride, dstAlignMask), src, size, pitch, minTileThreads, maxTileThreads)
	args.tile.partialEnds = flag(cutsSectors(dstAlignMask | length))
	args.tile.prefetchEnds(sharesSectors(b.dst) && !b.inPlace, length)
	return launch(s, reverseShortKernels.choose(size, dstAlignMask|srcAlignMask, false), cfg, &args, moves(&b.dst.Mem, &b.src.Mem))
}

// launchSwaps has threads exchange pairs of rows, without a tile.
func (b *bitReversal) launchSwaps(s *core.Stream) error {
	size := b.src.Elem
	args := remapArgs[reverseMap]{srcMap: b.srcMap()}
	args.dst.describe(b.dst)
	width := args.dst.alignment(alignment(int(args.srcMap.base|args.srcMap.stride)|size, vectorBytes))
	args.dst.prefetchEnds &= flag(!b.inPlace) // in place, the loads fetch those sectors anyway
	cfg := args.dst.stepAcross(threadWork{width, wordWork(width).steps / wordsPerSwap}, height(b.dst))
	return launch(s, reverseSwapKernels[log2(width)], cfg, &args, moves(&b.dst.Mem, &b.src.Mem))
}
