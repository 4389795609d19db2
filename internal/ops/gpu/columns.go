package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// columnKernels are the kernels of ptx/columns.cuh for one map.
type columnKernels struct {
	runs  kernel
	words [3]kernel // for words of 1, 2 and 4 bytes; the last two may be nil
}

func newColumnKernels(family string) *columnKernels {
	return &columnKernels{runs: newKernel(family + "_columns_runs"), words: [3]kernel{newKernel(family + "_columns_1")}}
}

// A columnRuns is how a column lies in dst or src: count runs of length bytes, a stride apart.
// The next column starts count strides on, and the next matrix of a batch matrixStride bytes after this one.
type columnRuns struct {
	addr                  uint64
	count, length, stride int
	matrixStride          int
	padded                bool // whether a tile keeps the runs apart even if src has no gaps between them
}

func matrixColumns(m *core.Matrix) columnRuns {
	if m.Cols == 1 {
		return columnRuns{addr: m.Mem.Addr(), count: 1, length: height(m), stride: height(m)}
	}
	return columnRuns{addr: m.Mem.Addr(), count: 1, length: height(m), stride: pitch(m)}
}

func (r columnRuns) dense() bool    { return r.stride == r.length && !r.padded }
func (r columnRuns) bytes() int     { return r.count * r.length }
func (r columnRuns) startMask() int { return int(r.addr) | r.matrixStride }
func (r columnRuns) alignMask() int { return r.startMask() | r.stride }

// touched returns about how many bytes memory moves for a column.
func (r columnRuns) touched() int { return r.count * min(r.stride, r.length+burstBytes) }

// suitsTile reports whether a column has at most that many bytes, and between any gaps at least minGapped.
func (r columnRuns) suitsTile(minGapped, most int) bool {
	return r.length > 0 && r.bytes() <= most && (r.dense() || r.stride >= r.length && r.length >= minGapped)
}

// runs returns the runs that cols columns make.
func (r columnRuns) runs(cols int) runs {
	if r.dense() {
		return newRuns(1, cols*r.bytes(), evenSpacing(0), r.startMask()|cols*r.bytes())
	}
	return newRuns(cols*r.count, r.length, evenSpacing(r.stride), r.alignMask())
}

// side describes r to a kernel whose tiles have that many columns.
func (r columnRuns) side(cols int) columnSide {
	step := uint64(cols * r.count * r.stride)
	if r.dense() {
		return columnSide{step: step, matrixStep: uint64(r.matrixStride), length: uint32(r.bytes())}
	}
	return columnSide{step: step, matrixStep: uint64(r.matrixStride), runs: uint32(r.count), length: uint32(r.length)}
}

// tilePitch returns the bytes from one run to the next in shared memory.
func (r columnRuns) tilePitch() int {
	if r.dense() {
		return r.length
	}
	return r.runs(1).minPitch() | vectorBytes*int(flag(r.padded))
}

// A columnTiling cuts an operation that treats each column by itself into tiles of whole columns.
type columnTiling struct {
	dst, src       columnRuns
	cols, matrices int
	run            int  // the usual number of bytes that are contiguous in both
	scattered      bool // whether a list picks the runs, which makes the kernels without a tile slow
	inPlace        bool // whether src is in dst
	width          int  // of the words that those consist of

	tileCols, groupCols int // groupCols is 0 for columns_runs
}

// newColumnTiling starts a tiling for the first src.Cols columns of dst.
func newColumnTiling(dst, src *core.Matrix, access accessPattern) columnTiling {
	t := columnTiling{dst: matrixColumns(dst), src: matrixColumns(src), cols: src.Cols, matrices: 1, run: access.run}
	t.width = alignment(access.alignMask|t.dst.alignMask()|t.dst.length, vectorBytes)
	return t
}

// choose shapes the tiles and returns their kernel, or nil if the kernels without a tile do better.
func (t *columnTiling) choose(k *columnKernels) kernel {
	words := k.words[0]
	if t.scattered && (t.width <= 2 || t.width == 4 && t.run < vectorBytes) {
		words = k.words[log2(t.width)]
	} else if t.width > maxColumnsWidth {
		return nil
	}
	// A gap in src costs the same whether few or many bytes of dst come of the run before it.
	gappedSrc := minGappedSrc * int(flag(t.dst.bytes() < minGappedSrc*t.src.count && !t.scattered && !t.inPlace))
	if !t.src.suitsTile(gappedSrc, maxTileColumn) || !t.dst.suitsTile(minGappedDst<<flag(t.width > 1)>>flag(t.scattered), 2*maxTileColumn) || t.src.count*t.src.tilePitch() > maxTileColumn {
		return nil
	}
	t.sizeTiles()
	fewEdges := t.dst.dense() || t.dst.length >= minEdgedRun
	share := minWordShare >> flag(t.dst.dense() && t.src.dense())
	if (t.run < ampleRun || !fewEdges) && !t.scattered && !t.inPlace && t.dst.bytes()/t.width*100 < share*(t.dst.touched()+t.src.touched()) {
		return nil
	}
	groups := t.tileCols / t.leastGroup()
	picksRuns := t.scattered && fewEdges && t.run > minColumnRun/2 // without a tile, those are slower still
	switch suitsRuns := k.runs != nil && fewEdges && t.run >= minColumnRun; {
	case groups >= ampleGroups<<(2*flag(t.run >= longColumnRun)), groups >= minGroups && !suitsRuns:
		t.findGroup()
		return words
	case !suitsRuns && !picksRuns:
		return nil
	}
	if unit := sectorBytes / alignment(t.dst.bytes(), sectorBytes); t.dst.dense() && t.tileCols >= 2*unit {
		t.tileCols -= t.tileCols % unit // so that blocks share no sector
	}
	return k.runs
}

// sizeTiles sets the columns in a tile.
func (t *columnTiling) sizeTiles() {
	// Without gaps, a tile can have twice as much of dst as of src. With them, its sectors would wait too long for their last write.
	space := max(t.src.count*t.src.tilePitch(), t.dst.touched()>>flag(t.dst.dense()))
	t.tileCols = max(min(max(t.matrices*t.cols*space/minColumnTiles, minColumnTileBytes), columnTileBytes)/space, 1)
	if !t.src.dense() && t.src.length >= fewRunsBytes {
		t.tileCols = min(t.tileCols, max(fewTileRuns/t.src.count, 1))
	}
	// A last few loads would cost the whole block another wait for memory.
	for ; t.tileCols > 1; t.tileCols -= intmath.CeilDiv(t.tileCols, 32) {
		if _, _, steps := t.src.runs(t.tileCols).rectangle(remapThreads); steps <= tileLoads {
			break
		}
	}
}

// leastGroup returns the fewest columns after which dst has the same alignment to words of 4 bytes.
func (t *columnTiling) leastGroup() int { return 4 / alignment(t.dst.count*t.dst.stride, 4) }

// findGroup sets the columns in a group of columns_words.
func (t *columnTiling) findGroup() {
	stride := t.dst.count * t.dst.stride
	t.groupCols = t.leastGroup()
	// Warps share no sector if groups are whole sectors.
	if whole := sectorBytes / alignment(stride, sectorBytes); t.dst.dense() && t.tileCols >= whole*manyGroups {
		t.groupCols = whole
	}
	// A group gives nearly all threads a word, if it does not give some a second.
	runs, words := t.groupWords()
	fit := remapThreads / (runs * words)
	if t.dst.dense() {
		fit = (4*remapThreads - t.lead()) / (t.groupCols * stride)
	}
	t.groupCols *= max(min(fit, t.tileCols/(t.groupCols*minGroups)), 1)
	t.tileCols -= t.tileCols % t.groupCols
}

// lead returns the most bytes that the words of a run of dst start before it. Without gaps, they start at a sector.
func (t *columnTiling) lead() int {
	if t.dst.dense() {
		return sectorBytes - alignment(t.dst.startMask()|t.groupCols*t.dst.bytes(), sectorBytes)
	}
	return 4 - alignment(t.dst.alignMask(), 4)
}

// groupWords returns the runs that a group has in dst, and how many aligned words can hold one.
func (t *columnTiling) groupWords() (runs, words int) {
	runs, length := t.groupCols*t.dst.count, t.dst.length
	if t.dst.dense() {
		runs, length = 1, runs*length
	}
	return runs, intmath.CeilDiv(t.lead()+length, 4)
}

// plan fills in the arguments that all maps share.
func (t *columnTiling) plan(a *columnTiles) launchConfig {
	pitch, dst := t.src.tilePitch(), t.dst.runs(t.tileCols)
	a.dst, a.cols, a.tileCols = t.dst.addr, uint64(t.cols), uint32(t.tileCols)
	a.dstSide, a.srcSide = t.dst.side(t.tileCols), t.src.side(t.tileCols)
	a.height, a.columnPitch = newDivisor(t.dst.bytes()), uint32(t.src.count*pitch)
	a.tile, _ = newTileLayout(dst, t.src.runs(t.tileCols), 1, pitch, remapThreads, remapThreads)
	cut := cutsSectors(t.dst.alignMask() | t.dst.length)
	a.tile.partialEnds = flag(cut)
	a.tile.prefetchEnds(cut && !t.dst.dense() && !t.inPlace, t.dst.length)
	if t.groupCols > 0 {
		runs, words := t.groupWords()
		a.runWords, a.groupWords, a.startMask = newDivisor(words), uint32(runs*words), 3
		if t.dst.dense() {
			a.startMask = sectorBytes - 1
		}
		a.groupCols, a.groupStep = newDivisor(t.groupCols), uint64(t.groupCols*t.dst.count*t.dst.stride)
	}
	a.fewRuns = flag(!t.src.dense() && t.src.length >= sectorBytes && t.tileCols*t.src.count <= fewTileRuns)
	a.inPlace = flag(t.inPlace)
	tiles, together := intmath.CeilDiv(t.cols, t.tileCols), 1
	if t.src.matrixStride == 0 {
		together = t.matrices // they all have one src, which is then read from the cache
	}
	a.together, a.tiles = newDivisor(together), newDivisor(tiles)
	return launchConfig{tiles * t.matrices, remapThreads, sharedBytes(t.tileCols * int(a.columnPitch))}
}

// launchColumns fills dst from the map m with the kernel that t chose.
func launchColumns[M any](s *core.Stream, k kernel, t *columnTiling, m M, mem operands) error {
	args := columnsArgs[M]{srcMap: m}
	cfg := t.plan(&args.tiles)
	return launch(s, k, cfg, &args, mem)
}

// byColumnKernels are the kernels of a map, with a tile and without.
type byColumnKernels struct {
	*remapKernels
	columns *columnKernels
}

// launchByColumn is launchRemap for an operation that makes each column of dst from the same column of src.
func launchByColumn[M any](s *core.Stream, kernels *byColumnKernels, dst, src *core.Matrix, m M, access accessPattern, mem operands) error {
	if dst.Mem.Size() > smallCopy {
		t := newColumnTiling(dst, src, access)
		if k := t.choose(kernels.columns); k != nil {
			return launchColumns(s, k, &t, m, mem)
		}
	}
	return launchRemap(s, kernels.remapKernels, dst, m, access, mem)
}
