package gpu

import (
	"math"
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var permuteTiledKernels = [...]kernel{newKernel("permute_tiled_1"), newKernel("permute_tiled_2"), newKernel("permute_tiled_4")}

// A cellMatrix is a stridedCopy as a matrix of cells; see PermuteTiledArgs in ptx/permute.cu.
type cellMatrix struct {
	stridedCopy          // with the axes of a cell first, then those of the rows, then those of the columns
	rowAxes, colAxes int // the first of each
	cell             int // bytes
	rows, cols       int
}

// linesRead returns how many lines of src a warp reads that writes the first words of dst, of that width.
func (c *stridedCopy) linesRead(width int) int {
	var lines [warpThreads]int
	for lane := range lines {
		index, offset := lane*width/c.size, lane*width%c.size
		for _, a := range c.axes[:c.rank] {
			index, offset = index/a.count, offset+index%a.count*a.src
		}
		lines[lane] = offset / lineBytes
	}
	slices.Sort(lines[:])
	return len(slices.Compact(lines[:]))
}

// cells orders the axes. Rows and columns take turns to take their side's next fastest, whichever is shorter so far.
func (c *stridedCopy) cells() cellMatrix {
	m := cellMatrix{stridedCopy: *c, cell: c.size, rows: 1, cols: 1}
	rest := *c
	fastestInSrc := func() int {
		return slices.Index(rest.axes[:rest.rank], slices.MinFunc(rest.axes[:rest.rank], func(a, b axis) int { return a.src - b.src }))
	}
	for ; rest.rank > 0 && fastestInSrc() == 0; m.rowAxes++ {
		m.cell *= rest.remove(0).count
	}
	m.colAxes = m.rowAxes
	var colAxes [core.MaxRank]axis
	for n := 0; rest.rank > 0; {
		if m.rows <= m.cols && m.rows*m.cell < wordTileRun {
			m.axes[m.colAxes] = rest.remove(fastestInSrc())
			m.rows *= m.axes[m.colAxes].count
			m.colAxes++
		} else {
			colAxes[n] = rest.remove(0)
			m.cols *= colAxes[n].count
			n++
		}
	}
	copy(m.axes[m.colAxes:], colAxes[:])
	return m
}

// tryWordTiles launches permute_tiled, if the reads of permute_words would be too scattered.
func (c *stridedCopy) tryWordTiles(s *core.Stream, width int) (launched bool, err error) {
	width = min(width, 4)
	if max(c.dst.Size(), c.src.Size()) > math.MaxUint32 || c.size*c.count(c.rank) >= Index64From || c.linesRead(width) < scatteredLines {
		return false, nil
	}
	m := c.cells()
	cellWords := m.cell / width
	if m.rows == 1 || m.cols == 1 || cellWords > remapThreads/4 {
		return false, nil
	}
	segment := c.unalignedSegment(c.rank)
	prefetchAll := segment > 0 && segment <= prefetchedSegment
	budget := wordTileWords >> flag(prefetchAll) // so that the cache still has the sectors when they are written
	if width == 1 {
		budget = 2 * wordTileWords
	}
	// A column of the tile is about a run long, and a row as long as fits the rest of the budget and the block.
	tileRows := evenPart(m.rows, max(min(wordTileRun/width, remapThreads)/cellWords, 1), 1)
	tileCols := min(max(budget/(tileRows*cellWords), 1), remapThreads/cellWords)
	tileCols = min(1<<log2(tileCols), m.cols)
	if m.cols == tileCols {
		tileRows = evenPart(m.rows, remapThreads/cellWords, 1)
		tileRows = min(tileRows, max(2*budget/(tileCols*cellWords), 1))
	}
	down, across := intmath.CeilDiv(m.rows, tileRows), intmath.CeilDiv(m.cols, tileCols)
	groups := intmath.CeilDiv(across, narrowGroup)
	group := intmath.CeilDiv(across, groups)
	// The cells of a row follow each other through the banks.
	pitch := intmath.RoundUp(tileRows*m.cell, 4)
	pitch += (intmath.RoundUp(m.cell, 4) - pitch) & (bankCycleBytes - 1)
	args := permuteTiledArgs{
		dst: c.dst.Addr(), src: c.src.Addr(), rowAxes: uint32(m.rowAxes), colAxes: uint32(m.colAxes),
		rows: uint32(m.rows), cols: uint32(m.cols), tileRows: uint32(tileRows), tileCols: uint32(tileCols),
		runWords: newSmallDivisor(c.size / width), cellWords: newSmallDivisor(cellWords),
		columnWords: newSmallDivisor(tileRows * cellWords), rowWords: newSmallDivisor(tileCols * cellWords),
		pitch: uint32(pitch), prefetchAll: flag(prefetchAll), group: newDivisor(group), down: newDivisor(down),
	}
	m.describe(&args.axes)
	const offsetBytes = 2 * 4
	cfg := launchConfig{group * down * groups, remapThreads, offsetBytes*(tileRows+tileCols) + tileCols*pitch}
	if cfg.sharedBytes > sharedLimit(s) {
		return false, nil
	}
	return true, launch(s, permuteTiledKernels[log2(width)], cfg, &args, moves(&c.dst, &c.src))
}
