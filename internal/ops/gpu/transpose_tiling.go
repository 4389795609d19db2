package gpu

import (
	"math"
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

// A dimension is the rows or the columns of a transpose. It is contiguous on one side, src for the rows and dst
// for the columns, and has its spacing on the other.
type dimension struct {
	count int
	spacing
	tile int // how many a tile has
}

func (d dimension) whole() bool { return d.tile == d.count }

// A tiling cuts the matrices of a transpose into tiles.
type tiling struct {
	size                       int
	rows, cols                 dimension
	batch                      stridedCopy // the other axes, which count matrices
	dstAlignMask, srcAlignMask int         // of the addresses of the matrices
	zeroCols                   int         // how many of cols are not in src, but zeros after its last
	picked                     int         // how many rows a list picks from a tile that has all, or 0 without a list
	folded                     bool        // whether the tiles are for transpose_folded
	skewed                     bool        // whether the tiles are for transpose_skewed
}

// find finds the transpose in c. It reports false if there is none that gains from going through shared memory.
func (t *tiling) find(c *stridedCopy) bool {
	k := slices.IndexFunc(c.axes[:c.rank], func(a axis) bool { return a.src == c.size })
	if k <= 0 || c.axes[0].dst != c.size || c.size > maxTileElement {
		return false
	}
	t.size, t.batch = c.size, *c
	rows, cols := t.batch.remove(k), t.batch.remove(0)
	t.rows = dimension{count: rows.count, spacing: evenSpacing(rows.dst)}
	t.cols = dimension{count: cols.count, spacing: evenSpacing(cols.src)}
	t.absorbBatchAxis(&t.rows, func(a axis) (int, int, bool) { return a.src, a.dst, true })
	t.absorbBatchAxis(&t.cols, func(a axis) (int, int, bool) {
		// Columns keep their misalignment in shared memory, where they are evenly spaced.
		return a.dst, a.src, (a.src-cols.count*cols.src)%vectorBytes == 0 && t.sectorUnit(cols.count) <= maxBundledCols
	})
	t.dstAlignMask, t.srcAlignMask = t.batch.alignMasks()
	return t.beatsWords(c.rank)
}

// beatsWords reports whether tiles are faster than the kernels that move words. Those win on tiny matrices, which the
// cache holds, and on very short columns with gaps between them. With more than two axes they can make longer runs of short ones.
func (t *tiling) beatsWords(axes int) bool {
	width := t.width()
	if t.rows.count*t.cols.count*t.size <= tinyMatrix*min(width, 3) {
		return false
	}
	// Short runs of dst that another axis continues would share their sectors with distant blocks.
	if length := t.cols.count * t.size; width <= 2 && t.cols.bundle == 1 && length < lineBytes && t.batch.rank > 0 && t.batch.axes[0].dst == length {
		return false
	}
	tooShort := func(d, other dimension) bool {
		length := d.count * t.size
		short := length < tinyColumn || d.count <= fewRuns && length < 4*tinyColumn || axes > 2 && width >= 4 && length < shortBatchedColumn
		return short && other.spacing != evenSpacing(length)
	}
	least := minNarrowBytes
	if axes > 2 {
		least = minBatchedNarrowBytes
	}
	if width <= 2 && t.rows.bundle == 1 && t.rows.stride != t.cols.count*t.size {
		return !tooShort(t.rows, t.cols) && t.cols.count*t.size >= least
	}
	return !tooShort(t.rows, t.cols) && !tooShort(t.cols, t.rows)
}

// With bundles of at most these sizes, the smallest tile fits every GPU's shared memory and a block's threads.
const maxBundle, maxBundledCols = 32, 144

// absorbBatchAxis merges a short dimension with the axis of the batch that continues it on its contiguous side, if there is one.
// strides gives an axis's strides on the dimension's contiguous side and on the other, and whether it may join.
func (t *tiling) absorbBatchAxis(d *dimension, strides func(axis) (contiguous, other int, allowed bool)) {
	if d.count > maxBundle || d.count*t.size >= lineBytes {
		return
	}
	for k, a := range t.batch.axes[:t.batch.rank] {
		if contiguous, other, allowed := strides(a); allowed && contiguous == d.count*t.size {
			d.bundle, d.jump = d.count, other-d.count*d.stride
			d.count *= t.batch.remove(k).count
			return
		}
	}
}

// sectorUnit returns the fewest elements that are whole bundles and whole sectors.
func (t *tiling) sectorUnit(bundle int) int {
	return bundle * sectorBytes / alignment(bundle*t.size, sectorBytes)
}

// budget returns the bytes that a tile should have.
func (t *tiling) budget() int {
	switch short := min(t.rows.count, t.cols.count); {
	case short >= 16 && (t.size <= smallElement && t.size%4 != 0 || short*t.size < 2*lineBytes):
		return 2 * tileBytes // for runs of some length
	case t.size == 1 && t.rows.count < 8:
		return tileBytes / 2 // then a warp has several rows, and its lanes share words
	}
	return tileBytes
}

// shape sets the rows and columns of a tile of about budget bytes: near square, or else all of the short side and as much of the other as fits.
func (t *tiling) shape(budget int) {
	rows, cols := &t.rows, &t.cols
	// Tiles start at multiples of a sector, and span about a line if elements are small.
	rowUnit := max(t.sectorUnit(1), 1<<log2(max(lineBytes/t.size, 1)))
	colUnit := rowUnit
	if rows.bundle > 1 {
		rowUnit = rows.bundle
	}
	if cols.bundle > 1 {
		colUnit = t.sectorUnit(cols.bundle)
	}
	side := int(math.Sqrt(float64(budget / t.size)))
	short := func(d *dimension, unit int) bool {
		return d.count <= side+side/2 && d.count*t.size*unit <= budget+budget/2
	}
	fit := func(d *dimension, length, unit int) { d.tile = min(d.count, max(budget/length/unit, 1)*unit) }
	t.skewed = false
	switch {
	case rows.count <= cols.count && short(rows, colUnit):
		rows.tile = rows.count
		fit(cols, rows.count*t.size+vectorBytes*int(flag(!t.denseSrc())), colUnit)
	case short(cols, rowUnit):
		cols.tile = cols.count
		fit(rows, cols.count*t.size, rowUnit)
	case t.size == 1 && !t.folded && cutsSectors(t.dstAlignMask|rows.stride) && rows.bundle*cols.bundle == 1 && cols.count > skewedCols:
		t.skewed, cols.tile, rows.tile = true, skewedCols, evenPart(rows.count, skewedRows, sectorBytes)
	default:
		cols.tile = evenPart(cols.count, intmath.RoundUp(1<<log2(side), colUnit), colUnit)
		most := max(budget/(cols.tile*t.size), intmath.CeilDiv(2*vectorBytes, t.size), rows.bundle)
		if most < rowUnit {
			rowUnit = 1
		}
		rows.tile = evenPart(rows.count, most/rowUnit*rowUnit, rowUnit)
	}
}

// skewedCols is the columns in a tile of transpose_skewed, which has a vector to each lane and a sector of halo.
const skewedCols = skewedLanes*vectorBytes - sectorBytes

// evenPart returns the size of the fewest equal parts of n that are at most most, in whole units unless one part is all.
func evenPart(n, most, unit int) int {
	return min(intmath.RoundUp(intmath.CeilDiv(n, intmath.CeilDiv(n, most)), unit), n)
}

// alignMask returns the alignment mask of both sides.
func (t *tiling) alignMask() int {
	return t.dstAlignMask | t.srcAlignMask | t.rows.alignMask() | t.cols.alignMask()
}

// width returns the widest word that elements consist of.
func (t *tiling) width() int { return alignment(t.size|t.alignMask(), vectorBytes) }

// narrow reports whether the tiles are for transpose_narrow.
func (t *tiling) narrow() bool {
	return t.cols.whole() && !t.folded && !t.denseDst() && !t.alignedDst() && t.rows.bundle == 1 && t.width() <= 2 && t.cols.count*t.size <= narrowWords*t.width()
}

// few reports whether the tiles are for one of the kernels whose names end in _few.
func (t *tiling) few() bool {
	return isFew(t.size) && t.picked == 0 && !t.narrow() && !t.denseDst() && !t.denseSrc()
}

// interleavesBytes reports whether the tiles are for interleave_bytes.
func (t *tiling) interleavesBytes() bool {
	return t.denseDst() && (t.size == 1 || t.size <= maxInterleavedBytes && t.size > 2 && t.width() <= 2)
}

// denseSrc and denseDst report whether a tile is one run on that side.
func (t *tiling) denseSrc() bool {
	length := t.rows.count * t.size
	// As one run, columns keep their distance in shared memory. At some lengths that puts a warp's lanes on a few banks.
	conflicts := t.size < vectorBytes && length%(2*sectorBytes) == 0 && banksReached(length, t.size, warpThreads/2) < denseBanks
	switch {
	case t.picked > 0 && t.cols.tile*t.size < lineBytes: // then most lanes are in different rows
		conflicts = false
	case t.interleavesBytes():
		conflicts = length%vectorBytes == 0 && length >= 2*sectorBytes
	}
	return t.rows.whole() && t.cols.spacing == evenSpacing(length) && !conflicts
}

func (t *tiling) denseDst() bool {
	return t.cols.whole() && t.rows.spacing == evenSpacing(t.cols.count*t.size) && !t.alignedDst() && !t.folded &&
		(t.size > 1 || t.rows.count >= minInterleavedRows)
}

// alignedDst reports whether columns of dst are small elements in whole sectors. The plain kernel then takes the fewest instructions.
func (t *tiling) alignedDst() bool {
	return t.size <= 4 && !cutsSectors(t.dstAlignMask|t.rows.alignMask()|t.cols.count*t.size)
}
