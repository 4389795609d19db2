package gpu

import (
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// Permute makes axis k of dst axis axes[k] of src.
func Permute(s *core.Stream, dst, src *core.Array, axes []int) error {
	size := src.Elem
	var c stridedCopy
	c.start(&dst.Mem, &src.Mem, size)
	for k, from := range axes {
		c.add(axis{dst.Dims[k], dst.Strides[k] * size, src.Strides[from] * size})
	}
	return c.launch(s)
}

var permuteKernels = &remapKernels{words: newWordKernels("permute"), runs: newKernel("permute_runs"), long: newKernel("permute_long")}

// launchRuns takes each run as a column, unless words of that width do better.
func (c *stridedCopy) launchRuns(s *core.Stream, width int) error {
	// The map places the columns, so the stride only tells their alignment.
	dst, _ := c.alignMasks()
	args := remapArgs[permuteMap]{
		dst:    dstLayout{base: c.dst.Addr(), stride: uint64(alignment(dst, lineBytes)), length: uint64(c.size), cols: uint64(c.count(c.rank))},
		srcMap: permuteMap{source: source{base: c.src.Addr(), length: uint64(c.size)}},
	}
	args.dst.prefetchEnds = flag(c.unalignedSegment(0) > 0)
	c.describe(&args.srcMap.axes)
	k, cfg := permuteKernels.chooseVectors(&args.dst, accessPattern{run: c.size, band: 2 * c.size}, width)
	if k == nil {
		return c.launchWords(s, width)
	}
	return launch(s, k, cfg, &args, moves(&c.dst, &c.src))
}

// launchWords has each thread move a few words, stepping along the longest axis.
func (c *stridedCopy) launchWords(s *core.Stream, width int) error {
	longest := 0
	for k, a := range c.axes[:c.rank] {
		if a.count > c.axes[longest].count {
			longest = k
		}
	}
	segment := c.unalignedSegment(longest)
	along, steps, words := c.remove(longest), wordWork(width).steps, c.size/width
	// The outer axes that stay within a line of src come first, so that one block uses all of that line.
	if outer := c.axes[longest:c.rank]; len(outer) > 1 {
		slices.SortStableFunc(outer, func(a, b axis) int { return min(a.src, lineBytes) - min(b.src, lineBytes) })
	}
	padding := paddingThreads(c.dst.Addr(), width)
	perStep := columnsPerStep(words*c.count(longest), along.count, wordWork(width), padding)
	threads := padding + words*c.count(c.rank)*perStep*intmath.CeilDiv(along.count, perStep*steps)
	var args permuteWordsArgs
	args.dst, args.src, args.words, args.perStep = c.dst.Addr(), c.src.Addr(), newDivisor(words), newDivisor(perStep)
	args.count, args.dstStride, args.srcStride = uint64(along.count), uint64(along.dst), uint64(along.src)
	args.innerAxes, args.padThreads, args.index64 = uint32(longest), uint32(padding), flag(threads >= Index64From)
	if segment > 0 {
		args.segmentWords = newDivisor(segment / width)
	}
	c.describe(&args.axes)
	return launch(s, permuteKernels.words[log2(width)], remapLaunch(threads), &args, moves(&c.dst, &c.src))
}
