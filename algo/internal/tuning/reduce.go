package tuning

// The shape of the kernels of Reduce, ReduceRows, ArgMax and ArgMin. A change needs a new operator.Revision.
const (
	ReduceThreads     = 256
	ReduceLoads       = 4        // vectors that a thread has in flight
	ReduceSharedBytes = 20 << 10 // for a tile and the padding between its runs
)

// Reduce says how those functions share out their work. Tests shrink it, to reach every path with small matrices.
var Reduce = struct {
	// Columns below these sizes go through shared memory, if all of them start on a vector and if not.
	AlignedBytes, UnalignedBytes int
	// GapBytes is the largest gap between columns that is read with them.
	GapBytes int
	// LaneLoads is how many loads a thread should have before more threads share its column.
	LaneLoads int
	// Long columns and rows are cut into pieces, until there are this many blocks for each multiprocessor.
	ColumnBlocks, RowBlocks int
	// The least that a block takes of such a column, and the tiles that it takes of such rows.
	PieceBytes, PieceTiles int
	// FanIn is how many pieces' results a thread combines at a time.
	FanIn int
	// CPUPiece is how many elements of a column or a row make a task on the CPU.
	CPUPiece int
}{
	AlignedBytes: 64, UnalignedBytes: 512, GapBytes: 48, LaneLoads: 4,
	ColumnBlocks: 32, RowBlocks: 16, PieceBytes: 16 << 10, PieceTiles: 2, FanIn: 16, CPUPiece: 4096,
}
