package ops

// The sizes at which one kernel or one tile gives way to another. Any of them gives the right result.
const (
	// longRun is the bytes in a run from which nearly all threads stay within one.
	longRun = 16384
	// vectorRun and vectorColumn are the bytes in a run and in a column from which misaligned data moves
	// faster as realigned vectors than as narrow words.
	vectorRun    = 16
	vectorColumn = 512
	// narrowWord is the widest word for which that is so, and longWord the same for long runs.
	narrowWord = 2
	longWord   = 8
	// acrossWords is the most words in a column whose threads step across the columns.
	acrossWords = 1024
	// runSteps and repeatSteps are how many vectors a thread of those kernels writes.
	runSteps    = 4
	repeatSteps = 16
	// selectBand is the fewest bytes of a row that SelectRowsTransposed writes together.
	selectBand = 64

	// tileBytes is the size of a tile in shared memory.
	tileBytes = 16384
	// leastThreads is the size of the smallest block that works on a tile.
	leastThreads = 64
	// tileGroup is how many tiles blocks go across before they go down.
	tileGroup = 16
	// tileElement is the size of the largest element that needs a tile to coalesce.
	tileElement = 256
	// tinyMatrix is the bytes up to which a matrix is too small to give a block work.
	tinyMatrix = 1024
	// tinyColumn is the bytes below which a column with gaps round it holds too few vectors for a tile.
	tinyColumn = 16
	// reversedTileBytes is the most that a block of BitReverse holds.
	reversedTileBytes = 32768
	// reversedNearBits is how many bits of a row BitReverse keeps together, beyond a tile, on each side.
	reversedNearBits = 3
)

// cacheBytes is how much of src may be read again and again from the cache. Tests lower it.
var cacheBytes = 8 << 20
