package gpu

import (
	"slices"

	"github.com/purecuda/purecuda/internal/core"
)

var permuteColumns = newColumnKernels("permute")

// columns returns one side of c as columns along its slowest axis in dst, where strideOf gives that side's strides.
// It reports false unless that axis is the slowest there too, and all gaps are alike.
func (c *stridedCopy) columns(mem core.Window, strideOf func(axis) int) (r columnRuns, ok bool) {
	all := c.axes
	inner := all[:c.rank-1]
	slices.SortFunc(inner, func(a, b axis) int { return strideOf(a) - strideOf(b) })
	r = columnRuns{addr: mem.Addr(), count: 1, length: c.size}
	k := 0
	for ; k < len(inner) && strideOf(inner[k]) == r.length; k++ {
		r.length *= inner[k].count
	}
	r.stride = strideOf(all[k])
	for ; k < len(inner) && strideOf(inner[k]) == r.count*r.stride; k++ {
		r.count *= inner[k].count
	}
	return r, k == len(inner) && strideOf(all[k]) == r.count*r.stride
}

// hasBankConflicts reports whether a warp would gather from only a few banks, if each lane takes that many elements along the fastest axis of dst.
func (c *stridedCopy) hasBankConflicts(perLane int) bool {
	a := c.axes[0]
	return a.dst == c.size && min(a.count/perLane, warpThreads)*alignment(perLane*a.src, bankCycleBytes)/bankCycleBytes >= maxBankConflicts
}

// tryColumns takes c as a reordering within short columns, if it is one and gains from that.
func (c *stridedCopy) tryColumns(s *core.Stream, width int) (launched bool, err error) {
	if c.rank-1 > maxInnerAxes || c.size*c.count(c.rank-1) > maxPermutedColumn {
		return false, nil
	}
	dst, dstOK := c.columns(c.dst, func(a axis) int { return a.dst })
	src, srcOK := c.columns(c.src, func(a axis) int { return a.src })
	if !dstOK || !srcOK {
		return false, nil
	}
	if a := c.axes[0]; src.dense() && c.hasBankConflicts(1) {
		src.count, src.length, src.stride, src.padded = src.length/a.src, a.src, a.src, true
	} else if c.size <= 2 && src.bytes() > tinyMatrix*c.size && c.hasBankConflicts(4/c.size) {
		return false, nil // the tiles of a transpose are swizzled
	}
	t := columnTiling{dst: dst, src: src, cols: c.axes[c.rank-1].count, matrices: 1, run: c.size, width: width}
	k := t.choose(permuteColumns)
	if k == nil {
		return false, nil
	}
	m := innerAxesMap{source: source{base: src.addr}}
	period, span := c.size, c.size // of the axes so far, in dst and in the tile
	for i, a := range c.axes[:c.rank-1] {
		if a.src >= src.stride {
			a.src = a.src / src.stride * src.tilePitch()
		}
		m.period[i], m.jump[i] = newSmallDivisor(period), uint32(a.src-span)
		period, span = period*a.count, a.src*a.count
	}
	return true, launchColumns(s, k, &t, m, moves(&c.dst, &c.src))
}
