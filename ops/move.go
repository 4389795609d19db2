package ops

import (
	"slices"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/overlap"
)

// A move copies between two strided layouts of the same elements.
// On a GPU, Transpose, Split, Join and Permute are all moves.
type move struct {
	dst, src core.Window
	size     int // bytes that are contiguous in both
	rank     int
	axes     [core.MaxRank]axis // by their strides in dst, the least first
}

// An axis has its strides in bytes.
type axis struct{ count, dst, src int }

func (m *move) add(a axis) {
	if a.count == 1 {
		return
	}
	k := m.rank
	for ; k > 0 && m.axes[k-1].dst > a.dst; k-- {
		m.axes[k] = m.axes[k-1]
	}
	m.axes[k] = a
	m.rank++
}

// remove takes out axis k and returns it.
func (m *move) remove(k int) axis {
	a := m.axes[k]
	copy(m.axes[k:], m.axes[k+1:m.rank])
	m.rank--
	return a
}

// merge joins axes that are adjacent on both sides, to each other and to the element.
func (m *move) merge() {
	for k := m.rank - 1; k > 0; k-- {
		if in, out := &m.axes[k-1], m.axes[k]; out.dst == in.count*in.dst && out.src == in.count*in.src {
			in.count *= m.remove(k).count
		}
	}
	if m.rank > 0 && m.axes[0].dst == m.size && m.axes[0].src == m.size {
		m.size *= m.remove(0).count
	}
}

// grains returns the bitwise or of the address and the strides, for each side.
func (m *move) grains() (dst, src int) {
	dst, src = int(m.dst.Addr()), int(m.src.Addr())
	for _, a := range m.axes[:m.rank] {
		dst, src = dst|a.dst, src|a.src
	}
	return dst, src
}

// count returns the product of the axes from first up to end.
func (m *move) count(first, end int) int {
	n := 1
	for _, a := range m.axes[first:end] {
		n *= a.count
	}
	return n
}

// overlaps reports whether the two sides share a byte, given that their extents do.
func (m move) overlaps() bool {
	var dst, src [core.MaxRank]overlap.Level
	for k, a := range m.axes[:m.rank] {
		dst[k], src[k] = overlap.Level{Count: a.count, Stride: a.dst}, overlap.Level{Count: a.count, Stride: a.src}
	}
	return overlap.New(m.dst, m.size, dst[:m.rank]...).Intersects(overlap.New(m.src, m.size, src[:m.rank]...))
}

// axes is Axes in ptx/axes.cuh.
type axes struct {
	count uint64
	axis  [core.MaxRank]struct {
		size     divisor
		dst, src uint64
	}
}

func (m *move) describe(to *axes) {
	to.count = uint64(m.rank)
	for k, a := range m.axes[:m.rank] {
		to.axis[k].size, to.axis[k].dst, to.axis[k].src = newDivisor(a.count), uint64(a.dst), uint64(a.src)
	}
}

func (m *move) launch(s *core.Stream) error {
	m.merge()
	if m.rank <= 1 {
		return m.asCopy().launch(s)
	}
	if m.dst.Size() > smallMove {
		if t := new(tiling); t.find(m) {
			return t.launch(s, m.ragged(1) > 0)
		}
	}
	dst, src := m.grains()
	width := alignment(dst|src|m.size, vectorBytes)
	if m.size >= vectorColumn {
		return m.launchRuns(s, width)
	}
	return m.launchWords(s, width)
}

// asCopy returns a move along one axis, or none, as a copy between matrices of bytes.
func (m *move) asCopy() padJob {
	cols := axis{1, m.size, m.size}
	if m.rank == 1 {
		cols = m.axes[0]
	}
	return padJob{pair{
		core.Matrix{Mem: m.dst, Elem: 1, Rows: m.size, Cols: cols.count, Stride: cols.dst},
		core.Matrix{Mem: m.src, Elem: 1, Rows: m.size, Cols: cols.count, Stride: cols.src},
	}}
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

// ragged returns the bytes that dst has from one gap to the next, if no axis from end on lies between
// the two and they may cut sectors. Otherwise it returns 0.
func (m *move) ragged(end int) int {
	stretch, k := m.size, 0
	for ; k < m.rank && m.axes[k].dst == stretch; k++ {
		stretch *= m.axes[k].count
	}
	grain := int(m.dst.Addr()) | stretch
	for _, a := range m.axes[k:m.rank] {
		grain |= a.dst
	}
	if k > end || k == m.rank || !cutsSectors(grain) {
		return 0
	}
	return stretch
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
	threads := lead + words*m.count(0, m.rank)*abreast*ceilDiv(along.count, abreast*steps)
	args := permuteWords{
		dst: m.dst.Addr(), src: m.src.Addr(), words: newDivisor(words), abreast: newDivisor(abreast),
		count: uint64(along.count), dstStep: uint64(along.dst), srcStep: uint64(along.src),
		inner: uint32(longest), lead: uint32(lead), wide: flag(threads >= wideFrom),
	}
	if ragged > 0 {
		args.ragged = newDivisor(ragged / width)
	}
	m.describe(&args.axes)
	return launch(s, permuteKernels.words[log2(width)], linear(threads), &args, writes(m.dst), reads(m.src))
}
