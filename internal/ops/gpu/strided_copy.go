package gpu

import (
	"github.com/purecuda/purecuda/internal/core"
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
		return m.launchCopy(s)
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

// launchCopy takes a move along one axis, or none, as a copy between matrices of bytes.
func (m *move) launchCopy(s *core.Stream) error {
	cols := axis{1, m.size, m.size}
	if m.rank == 1 {
		cols = m.axes[0]
	}
	dst := core.Matrix{Mem: m.dst, Elem: 1, Rows: m.size, Cols: cols.count, Stride: cols.dst}
	src := core.Matrix{Mem: m.src, Elem: 1, Rows: m.size, Cols: cols.count, Stride: cols.src}
	return Pad(s, &dst, &src)
}
