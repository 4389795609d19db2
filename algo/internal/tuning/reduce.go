package tuning

// The shape of the kernels of Reduce, ReduceRows, ArgMax and ArgMin. A change needs a new operator.Revision.
const (
	ReduceThreads     = 256
	ReduceLoads       = 4        // vectors that a thread has in flight
	ReduceSharedBytes = 20 << 10 // for a tile and the padding between its runs
)

// Reduce says how those functions share out their work. Tests shrink it, to reach every path with small matrices.
var Reduce = struct {
	// Columns of fewer bytes go through shared memory. The second limit is for whole, aligned vectors of small elements.
	ShortBytes, AlignedBytes int
	// So do rows of which a tile holds this many bytes and elements of each column.
	RunBytes, RunElements int
	// A column of small elements is read from there by words, if it has FewestWords.
	FewestWords int
	// GapBytes is the largest gap between columns that is read with them.
	GapBytes int
	// LaneLoads is how many loads a thread should have before more threads share its column.
	LaneLoads int

	// Columns are cut into pieces unless there are ManyColumns for each multiprocessor. A thread takes PieceLoads vectors,
	// or PieceElements if that is more, but less if that leaves a multiprocessor fewer than FewBlocks.
	ManyColumns, PieceLoads, PieceElements, FewBlocks int
	// If the order must be kept, a thread takes adjacent elements, and so few that their cache lines stay.
	OrderedElements int
	// Rows are cut into pieces, of at least PieceTiles if that leaves FewBlocks, to fill each multiprocessor with RowBlocks.
	PieceTiles, RowBlocks int
	// FanIn is how many pieces' results a thread combines at a time.
	FanIn int

	// CPUPiece is how many elements of a column or a row make a task on the CPU.
	CPUPiece int
}{
	ShortBytes: 512, AlignedBytes: 32, RunBytes: 128, RunElements: 48, FewestWords: 5, GapBytes: 48, LaneLoads: 6,
	ManyColumns: 32, PieceLoads: 24, PieceElements: 64, FewBlocks: 2, OrderedElements: 16, PieceTiles: 4, RowBlocks: 8, FanIn: 16,
	CPUPiece: 4096,
}
