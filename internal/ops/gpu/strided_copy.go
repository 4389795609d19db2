package gpu

import "github.com/purecuda/purecuda/internal/core"

// A stridedCopy copies between two strided layouts of the same elements.
// Transpose, Split, Join and Permute all take this form.
type stridedCopy struct {
	dst, src core.Window
	size     int // bytes that are contiguous in both
	rank     int
	axes     [core.MaxRank]axis // by their strides in dst, the least first
}

// An axis has its strides in bytes.
type axis struct{ count, dst, src int }

// The kernels have room for every axis of an array.
const _ = uint(maxAxes - core.MaxRank)

// start begins a copy of elements of that size. A literal would be built and then copied, which shows in a small call.
func (c *stridedCopy) start(dst, src *core.Window, size int) { c.dst, c.src, c.size = *dst, *src, size }

// add inserts an axis in its order, unless it has only one index.
func (c *stridedCopy) add(a axis) {
	if a.count == 1 {
		return
	}
	k := c.rank
	for ; k > 0 && c.axes[k-1].dst > a.dst; k-- {
		c.axes[k] = c.axes[k-1]
	}
	c.axes[k] = a
	c.rank++
}

// remove takes out axis k and returns it.
func (c *stridedCopy) remove(k int) axis {
	a := c.axes[k]
	copy(c.axes[k:], c.axes[k+1:c.rank])
	c.rank--
	return a
}

// merge joins axes that are adjacent on both sides, to each other and to the element.
func (c *stridedCopy) merge() {
	for k := c.rank - 1; k > 0; k-- {
		if in, out := &c.axes[k-1], c.axes[k]; out.dst == in.count*in.dst && out.src == in.count*in.src {
			in.count *= c.remove(k).count
		}
	}
	if c.rank > 0 && c.axes[0].dst == c.size && c.axes[0].src == c.size {
		c.size *= c.remove(0).count
	}
}

// alignMasks returns the alignment mask of each side.
func (c *stridedCopy) alignMasks() (dst, src int) {
	dst, src = int(c.dst.Addr()), int(c.src.Addr())
	for _, a := range c.axes[:c.rank] {
		dst, src = dst|a.dst, src|a.src
	}
	return dst, src
}

// count returns the product of the counts of the first end axes.
func (c *stridedCopy) count(end int) int {
	n := 1
	for _, a := range c.axes[:end] {
		n *= a.count
	}
	return n
}

// describe writes the axes as a kernel takes them.
func (c *stridedCopy) describe(to *batchAxes) {
	to.count = uint64(c.rank)
	for k, a := range c.axes[:c.rank] {
		to.axis[k].size, to.axis[k].dst, to.axis[k].src = newDivisor(a.count), uint64(a.dst), uint64(a.src)
	}
}

// launch chooses the family of kernels: a 2D copy, tiles of whole columns, a tiled transpose, or a permutation without tiles.
func (c *stridedCopy) launch(s *core.Stream) error {
	c.merge()
	if c.rank <= 1 {
		return c.launchCopy(s)
	}
	dst, src := c.alignMasks()
	width := alignment(dst|src|c.size, vectorBytes)
	if c.dst.Size() > smallCopy {
		if launched, err := c.tryColumns(s, width); launched {
			return err
		}
		t := new(tiling)
		tiled := t.find(c)
		// Columns along two axes are read faster as bundles, where those are possible and the elements are not tiny.
		if !tiled || t.cols.bundle == 1 || t.size < vectorBytes {
			if launched, err := c.tryFolded(s, width); launched {
				return err
			}
		}
		if tiled {
			return t.launch(s, c.unalignedSegment(1) > 0)
		}
		if launched, err := c.tryWordTiles(s, width); launched {
			return err
		}
	}
	if c.size >= vectorColumn {
		return c.launchRuns(s, width)
	}
	return c.launchWords(s, width)
}

// unalignedSegment returns the bytes that dst has from one gap to the next. It returns 0 if there are no gaps, if
// their ends are aligned to sectors, or if a segment spans an axis from end on.
func (c *stridedCopy) unalignedSegment(end int) int {
	segment, k := c.size, 0
	for ; k < c.rank && c.axes[k].dst == segment; k++ {
		segment *= c.axes[k].count
	}
	alignMask := int(c.dst.Addr()) | segment
	for _, a := range c.axes[k:c.rank] {
		alignMask |= a.dst
	}
	if k > end || k == c.rank || !cutsSectors(alignMask) {
		return 0
	}
	return segment
}

// launchCopy takes a copy along one axis, or none, as a copy between matrices of bytes.
func (c *stridedCopy) launchCopy(s *core.Stream) error {
	cols := axis{1, c.size, c.size}
	if c.rank == 1 {
		cols = c.axes[0]
	}
	dst := core.Matrix{Mem: c.dst, Elem: 1, Rows: c.size, Cols: cols.count, Stride: cols.dst}
	src := core.Matrix{Mem: c.src, Elem: 1, Rows: c.size, Cols: cols.count, Stride: cols.src}
	return Pad(s, &dst, &src)
}
