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
// The next column starts count strides on.
type columnRuns struct {
	addr                  uint64
	count, length, stride int
}

func matrixColumns(m *core.Matrix) columnRuns {
	if m.Cols == 1 {
		return columnRuns{m.Mem.Addr(), 1, height(m), height(m)}
	}
	return columnRuns{m.Mem.Addr(), 1, height(m), pitch(m)}
}

func (r columnRuns) dense() bool    { return r.stride == r.length }
func (r columnRuns) bytes() int     { return r.count * r.length }
func (r columnRuns) alignMask() int { return int(r.addr) | r.stride }

// suitsTile reports whether a column has at most that many bytes, and between any gaps at least minGapped.
func (r columnRuns) suitsTile(minGapped, most int) bool {
	return r.length > 0 && r.bytes() <= most && (r.dense() || r.stride > r.length && r.length >= minGapped)
}

// runs returns the runs that cols columns make.
func (r columnRuns) runs(cols int) runs {
	if r.dense() {
		return newRuns(1, cols*r.bytes(), evenSpacing(0), int(r.addr)|cols*r.bytes())
	}
	return newRuns(cols*r.count, r.length, evenSpacing(r.stride), r.alignMask())
}

// side describes r to a kernel whose tiles have that many columns.
func (r columnRuns) side(cols int) columnSide {
	step := uint64(cols * r.count * r.stride)
	if r.dense() {
		return columnSide{step: step, length: uint32(r.bytes())}
	}
	return columnSide{step: step, runs: uint32(r.count), length: uint32(r.length)}
}

// tilePitch returns the bytes from one run to the next in shared memory.
func (r columnRuns) tilePitch() int {
	if r.dense() {
		return r.length
	}
	return r.runs(1).minPitch()
}

// A columnTiling cuts an operation that treats each column by itself into tiles of whole columns.
type columnTiling struct {
	dst, src columnRuns
	cols     int
	run      int // the usual number of bytes that are contiguous in both
	width    int // of the words that those consist of

	tileCols, groupCols int // groupCols is 0 for columns_runs
}

// newColumnTiling starts a tiling for the first src.Cols columns of dst.
func newColumnTiling(dst, src *core.Matrix, access accessPattern) columnTiling {
	t := columnTiling{dst: matrixColumns(dst), src: matrixColumns(src), cols: src.Cols, run: access.run}
	t.width = alignment(access.alignMask|t.dst.alignMask()|t.dst.length, vectorBytes)
	return t
}

// choose shapes the tiles and returns their kernel, or nil if the kernels without a tile do better.
func (t *columnTiling) choose(k *columnKernels) kernel {
	hasWords := t.width <= 4 && k.words[log2(t.width)] != nil
	if t.width > maxColumnsWidth && !hasWords || !t.src.suitsTile(minGappedSrc, maxTileColumn) || !t.dst.suitsTile(minGappedDst, 2*maxTileColumn) {
		return nil
	}
	space := max(t.src.count*t.src.tilePitch(), t.dst.bytes()/2)
	if space > maxTileColumn {
		return nil
	}
	budget := min(max(t.cols*space/minColumnTiles, minColumnTileBytes), columnTileBytes)
	t.tileCols = max(budget/space, 1)
	if t.run < longColumnRun && t.findGroup() {
		if hasWords {
			return k.words[log2(t.width)]
		}
		return k.words[0]
	}
	t.groupCols = 0
	if t.run < minColumnRun {
		return nil
	}
	if unit := sectorBytes / alignment(t.dst.bytes(), sectorBytes); t.dst.dense() && t.tileCols >= 2*unit {
		t.tileCols -= t.tileCols % unit // so that blocks share no sector
	}
	return k.runs
}

// findGroup sets the columns in a group of columns_words, and reports whether a tile has enough groups to repay a thread's setup.
func (t *columnTiling) findGroup() bool {
	stride := t.dst.count * t.dst.stride
	group := 4 / alignment(stride, 4)
	if t.tileCols < group*minGroups {
		return false
	}
	for group*stride%lineBytes != 0 && t.tileCols >= 2*group*manyGroups {
		group *= 2
	}
	t.groupCols = group * max(min(4*remapThreads/(group*(t.dst.bytes()+t.edgeBytes())), t.tileCols/(group*minGroups)), 1)
	t.tileCols -= t.tileCols % t.groupCols
	return true
}

// edgeBytes returns about how many more bytes than a column has are in the aligned words that hold it.
func (t *columnTiling) edgeBytes() int {
	if t.dst.dense() {
		return 0
	}
	return t.dst.count * (t.runWords(t.dst.length)*4 - t.dst.length)
}

// runWords returns how many aligned words can hold a run of dst of that length.
func (t *columnTiling) runWords(length int) int {
	alignMask := int(t.dst.addr)
	if !t.dst.dense() {
		alignMask |= t.dst.stride
	}
	return intmath.CeilDiv(length+4-alignment(alignMask, 4), 4)
}

// plan fills in the arguments that all maps share.
func (t *columnTiling) plan(a *columnTiles) launchConfig {
	pitch, dst := t.src.tilePitch(), t.dst.runs(t.tileCols)
	a.dst, a.cols, a.tileCols = t.dst.addr, uint64(t.cols), uint32(t.tileCols)
	a.dstSide, a.srcSide = t.dst.side(t.tileCols), t.src.side(t.tileCols)
	a.height, a.columnPitch = newDivisor(t.dst.bytes()), uint32(t.src.count*pitch)
	a.tile, _ = newTileLayout(dst, t.src.runs(t.tileCols), 1, pitch, remapThreads, remapThreads)
	cut := cutsSectors(t.dst.alignMask() | t.dst.length)
	a.tile.partialEnds, a.prefetchEnds = flag(cut), flag(cut && !t.dst.dense())
	if t.groupCols > 0 {
		runs, length := t.groupCols*t.dst.count, t.dst.length
		if t.dst.dense() {
			runs, length = 1, runs*length
		}
		a.runWords, a.groupWords = newDivisor(t.runWords(length)), uint32(runs*t.runWords(length))
		a.groupCols, a.groupStep = newDivisor(t.groupCols), uint64(t.groupCols*t.dst.count*t.dst.stride)
	}
	return launchConfig{intmath.CeilDiv(t.cols, t.tileCols), remapThreads, sharedBytes(t.tileCols * int(a.columnPitch))}
}

// launchColumns fills dst from the map m with the kernel that t chose.
func launchColumns[M any](s *core.Stream, k kernel, t *columnTiling, m M, uses ...core.Use) error {
	args := columnsArgs[M]{srcMap: m}
	cfg := t.plan(&args.tiles)
	return launch(s, k, cfg, &args, uses...)
}

// byColumnKernels are the kernels of a map, with a tile and without.
type byColumnKernels struct {
	*remapKernels
	columns *columnKernels
}

// launchByColumn is launchRemap for an operation that makes each column of dst from the same column of src.
func launchByColumn[M any](s *core.Stream, kernels *byColumnKernels, dst, src *core.Matrix, m M, access accessPattern, uses ...core.Use) error {
	if dst.Mem.Size() > smallCopy {
		t := newColumnTiling(dst, src, access)
		if k := t.choose(kernels.columns); k != nil {
			return launchColumns(s, k, &t, m, uses...)
		}
	}
	return launchRemap(s, kernels.remapKernels, dst, m, access, uses...)
}
