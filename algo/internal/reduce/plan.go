package reduce

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// A job is one call on a GPU. P is the type of the kernels' first parameter, which says what the reducer does.
type job[P any] struct {
	s               *core.Stream
	dst, src        *core.Matrix
	param           P
	accumulatorSize int
	commutative     bool
}

// maxPiece bounds the elements of a column or a row that one block takes, so that it can count twice as many in 32 bits.
const maxPiece = 1 << 30

const cacheLine = 128

// scratchShare is how many bytes of src a piece reads, at least, for each byte of its results.
const scratchShare = 32

func (j *job[P]) begin(a *launch.Args, k *abi.Kernel) {
	a.Begin(k, j.s)
	launch.Value(a, j.param)
	a.Write(j.dst.Mem)
	a.ReadMatrix(j.src)
}

// readable returns how much of src's memory the kernels may read whole, gaps too. That is none if dst lies in a gap.
func (j *job[P]) readable() int {
	if j.src.Mem.Overlaps(j.dst.Mem) {
		return 0
	}
	return j.src.Mem.Size()
}

// strideBytes returns the distance between columns. A single column's stride may be anything.
func (j *job[P]) strideBytes() int {
	if j.src.Cols == 1 {
		return j.src.Rows * j.src.Elem
	}
	return j.src.Stride * j.src.Elem
}

// columnsInOneRun returns how many columns fit a tile as one run, or 0 if their gaps are not to be read.
func (j *job[P]) columnsInOneRun() int {
	stride, bytes := j.strideBytes(), j.src.Rows*j.src.Elem
	if stride-bytes > tuning.Reduce.GapBytes || j.readable() == 0 {
		return 0
	}
	n := tileBytes / stride
	if worstOffset(j.src.Mem.Addr(), n*stride)+n*stride > tileBytes {
		n = (tileBytes - vectorBytes) / stride
	}
	return n
}

// reduceColumns launches one of the two kernels.
func (j *job[P]) reduceColumns(columns, tile *abi.Kernel) error {
	if j.hasShortColumns() {
		return j.launchTile(tile, j.planShortColumns())
	}
	args := j.planColumns()
	var a launch.Args
	j.begin(&a, columns)
	launch.Value(&a, args)
	return args.run(j.s, &a, columns, intmath.CeilDiv(j.src.Cols, threads>>args.laneShift), j.accumulatorSize)
}

func (j *job[P]) hasShortColumns() bool {
	bytes, limit := j.src.Rows*j.src.Elem, tuning.Reduce.ShortBytes
	if j.src.Elem < wordBytes && (int(j.src.Mem.Addr())|j.strideBytes()|bytes)%vectorBytes == 0 {
		limit = tuning.Reduce.AlignedBytes
	}
	return bytes > 0 && bytes < limit && j.src.Elem <= maxStagedSize
}

func (j *job[P]) multiprocessors() int { return j.s.Device().Properties().Multiprocessors }

func (j *job[P]) planColumns() columnsArgs {
	tuned, rows, width := &tuning.Reduce, j.src.Rows, perChunk(j.src.Elem)
	lanes := min(max(rows/width/tuned.LaneLoads, 1), threads)
	if lanes < threads {
		return columnsArgs{pieces: pieces{count: 1}, laneShift: uint32(bits.Len(uint(lanes)) - 1), pieceRows: uint32(rows)}
	}
	most := threads * max(tuned.PieceLoads*width, tuned.PieceElements)
	if !j.commutative {
		most = threads * tuned.OrderedElements
	} else if j.src.Cols >= tuned.ManyColumns*j.multiprocessors() {
		most = maxPiece
	}
	turn := threads * min(tuned.LaneLoads, tuning.ReduceLoads) * width
	count := max(rows/intmath.RoundUp(min(intmath.CeilDiv(rows*j.src.Cols, tuned.FewBlocks*j.multiprocessors()), most), turn), 1)
	pieceRows := intmath.RoundUp(intmath.CeilDiv(rows, count), turn)
	return columnsArgs{newPieces(intmath.CeilDiv(rows, pieceRows), 1, threads), uint32(bits.Len(threads) - 1), uint32(pieceRows)}
}

func (j *job[P]) planShortColumns() tileArgs {
	stride, bytes := j.strideBytes(), j.src.Rows*j.src.Elem
	args := tileArgs{results: j.src.Cols, n: uint32(j.src.Rows), elementStep: uint32(j.src.Elem)}
	// Single bytes that are whole vectors apart would use few banks.
	if words := (bytes - j.src.Elem) / wordBytes; words >= tuning.Reduce.FewestWords || j.src.Elem == 1 && stride%vectorBytes == 0 {
		args.words = uint32(words)
	}
	n := j.columnsInOneRun()
	if n > 0 && stride%(2*vectorBytes) != 0 { // other strides need padding, or a warp's threads would use few banks
		args.staging, args.resultStep = oneRun(j.readable()), uint32(stride)
		args.runs, args.runBytes = linear{1, 0}, linear{uint32(bytes), uint32(stride)}
	} else {
		args.staging, n = newStaging(j.src.Mem.Addr(), bytes, stride, j.readable())
		args.runs, args.runBytes, args.resultStep = linear{1, 1}, linear{uint32(bytes), 0}, args.pitch
	}
	args.blockResults, args.blockBytes = uint32(n), n*stride
	return args
}

func (j *job[P]) launchTile(k *abi.Kernel, args tileArgs) error {
	var a launch.Args
	j.begin(&a, k)
	launch.Value(&a, args)
	return a.Run(intmath.CeilDiv(args.results, int(args.blockResults)), 0)
}

// reduceRows launches one of the two kernels. src is not empty.
func (j *job[P]) reduceRows(rows, tile *abi.Kernel) error {
	if args, ok := j.planShortRows(); ok {
		return j.launchTile(tile, args)
	}
	args := j.planRows()
	var a launch.Args
	j.begin(&a, rows)
	launch.Value(&a, args)
	return args.run(j.s, &a, rows, int(args.bands), j.accumulatorSize)
}

// planShortRows is for rows so short that a tile holds many whole ones.
func (j *job[P]) planShortRows() (args tileArgs, ok bool) {
	size, stride := j.src.Elem, j.strideBytes()
	// Each column leaves two vectors of shared memory for padding, and a band starts a whole number of vectors after the last.
	vectors := min(tileVectors/j.src.Cols, (tuning.ReduceSharedBytes/vectorBytes-2)/j.src.Cols-2)
	unit := vectorBytes / min(size&-size, vectorBytes)
	n := (vectors*vectorBytes - worstOffset(j.src.Mem.Addr(), stride)) / size / unit * unit
	if size > maxStagedSize || n*size < tuning.Reduce.RunBytes || n < tuning.Reduce.RunElements || j.src.Rows < threads {
		return args, false
	}
	args.staging, _ = newStaging(j.src.Mem.Addr(), n*size, stride, j.readable())
	args.results, args.blockResults, args.blockBytes = j.src.Rows, uint32(n), n*size
	args.runs, args.runBytes = linear{uint32(j.src.Cols), 0}, linear{uint32(size), uint32(size)}
	args.n, args.resultStep, args.elementStep = uint32(j.src.Cols), uint32(size), args.pitch
	return args, true
}

func (j *job[P]) planRows() rowsArgs {
	staged := stagesRows(j.src.Elem, j.commutative)
	size, stride, bandRows := j.src.Elem, j.strideBytes(), j.src.Rows
	if bandRows > threads {
		bandRows = intmath.RoundUp(intmath.CeilDiv(bandRows, intmath.CeilDiv(bandRows, threads)), 2*vectorBytes)
	}
	bands := intmath.CeilDiv(j.src.Rows, bandRows)
	lanes := min(threads/bandRows, 2*(tuning.ReduceSharedBytes/j.accumulatorSize/bandRows)+1, j.src.Cols)
	args := rowsArgs{bands: uint32(bands), bandRows: uint32(bandRows), lanes: uint32(lanes)}

	tileCols := max(tileBytes/(bandRows*size), lanes)
	if n := j.columnsInOneRun(); staged && n > 0 && bands == 1 {
		args.staging, tileCols = oneRun(j.readable()), n
		args.runs, args.runBytes, args.columnStep = linear{1, 0}, linear{0, uint32(stride)}, uint32(stride)
	} else if staged {
		args.staging, tileCols = newStaging(j.src.Mem.Addr(), bandRows*size, stride, j.readable())
		args.runs, args.columnStep = linear{1, 1}, args.pitch
	}
	pieceCols := j.src.Cols / fullWaves(bands, j.multiprocessors()*tuning.Reduce.RowBlocks)
	if !j.commutative && bandRows*size < cacheLine {
		pieceCols = lanes * tuning.Reduce.OrderedElements
	}
	tiles := min(intmath.CeilDiv(bands*(j.src.Cols/tileCols+1), tuning.Reduce.FewBlocks*j.multiprocessors()), tuning.Reduce.PieceTiles)
	pieceCols = max(pieceCols, tiles*tileCols, scratchShare*j.accumulatorSize/size)
	count := max(j.src.Cols/pieceCols, 1) // rounded down, so that no piece is shorter
	pieceCols = min(intmath.RoundUp(intmath.CeilDiv(j.src.Cols, count), tileCols), maxPiece)
	args.tileCols, args.pieceCols = uint32(tileCols), uint32(pieceCols)
	args.pieces = newPieces(intmath.CeilDiv(j.src.Cols, pieceCols), bandRows, lanes)
	return args
}

// fullWaves returns into how many pieces to cut each of the bands, so that the last wave of blocks nearly fills the device.
func fullWaves(bands, resident int) int {
	const mostWaves = 8
	for waves := 1; ; waves++ {
		if count := waves * resident / bands; count*bands*10 >= waves*resident*9 || waves == mostWaves {
			return max(count, 1)
		}
	}
}
