package gpu

import (
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// Permute makes axis k of dst axis axes[k] of src.
func Permute(s *core.Stream, dst, src *core.Array, axes []int) error {
	size := src.Elem
	m := move{dst: dst.Mem, src: src.Mem, size: size}
	for k, from := range axes {
		m.add(axis{dst.Dims[k], dst.Strides[k] * size, src.Strides[from] * size})
	}
	return m.launch(s)
}

var permuteKernels = &remapKernels{words: newWordKernels("permute"), runs: newKernel("permute_runs"), long: newKernel("permute_long")}

// permuteMap is Permute in ptx/permute.cu.
type permuteMap struct {
	source
	axes axes
}

// launchRuns takes each run as a column, unless words of that width do better.
func (m *move) launchRuns(s *core.Stream, width int) error {
	// The map places the columns, so the stride only tells their alignment.
	dst, _ := m.grains()
	args := remap[permuteMap]{
		dst: target{base: m.dst.Addr(), stride: uint64(alignment(dst, lineBytes)), length: uint64(m.size), cols: uint64(m.count(0, m.rank))},
		m:   permuteMap{source: source{base: m.src.Addr(), length: uint64(m.size)}},
	}
	args.dst.ragged = flag(m.ragged(0) > 0)
	m.describe(&args.m.axes)
	k, g := permuteKernels.chooseVectors(&args.dst, texture{run: m.size, band: 2 * m.size}, width)
	if k == nil {
		return m.launchWords(s, width)
	}
	return launch(s, k, g, &args, writes(m.dst), reads(m.src))
}

// permuteWords is PermuteWords in ptx/permute.cu.
type permuteWords struct {
	dst, src          uint64
	words, abreast    divisor
	count             uint64
	dstStep, srcStep  uint64
	ragged            divisor
	inner, lead, wide uint32
	axes              axes
}

// launchWords has each thread move a few words, stepping along the longest axis.
func (m *move) launchWords(s *core.Stream, width int) error {
	longest := 0
	for k, a := range m.axes[:m.rank] {
		if a.count > m.axes[longest].count {
			longest = k
		}
	}
	ragged := m.ragged(longest)
	along, steps, words := m.remove(longest), wordStroke(width).steps, m.size/width
	// The outer axes that stay within a line of src come first, so that one block uses all of that line.
	slices.SortStableFunc(m.axes[longest:m.rank], func(a, b axis) int { return min(a.src, lineBytes) - min(b.src, lineBytes) })
	lead := leadThreads(m.dst.Addr(), width)
	abreast := columnsAbreast(words*m.count(0, longest), along.count, steps, lead)
	threads := lead + words*m.count(0, m.rank)*abreast*intmath.CeilDiv(along.count, abreast*steps)
	args := permuteWords{
		dst: m.dst.Addr(), src: m.src.Addr(), words: newDivisor(words), abreast: newDivisor(abreast),
		count: uint64(along.count), dstStep: uint64(along.dst), srcStep: uint64(along.src),
		inner: uint32(longest), lead: uint32(lead), wide: flag(threads >= Index64From),
	}
	if ragged > 0 {
		args.ragged = newDivisor(ragged / width)
	}
	m.describe(&args.axes)
	return launch(s, permuteKernels.words[log2(width)], linear(threads), &args, writes(m.dst), reads(m.src))
}
