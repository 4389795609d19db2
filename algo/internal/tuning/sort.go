package tuning

// Sort and SortPairs. The kernels' directives repeat the number of threads.
const (
	SortThreads   = 384
	SortTileBytes = 45 << 10 // of shared memory. The larger a tile, the longer the runs that it writes
	SortMaxRows   = 28

	SortLookBack    = 4 // the earlier tiles whose counts a thread loads at once
	SortGatherLoads = 4 // words of large values in flight, to a thread

	// A launch has as many tiles as keep their counts within 1/SortCountsShare of the input's bytes, and at least SortMinTiles.
	SortCountsShare = 25
	SortMinTiles    = 64

	// The kernel that counts digits before the first pass.
	SortCountBlocks = 1        // to a multiprocessor
	SortCountBytes  = 16 << 10 // the least input for which there is another block
	SortCountLoads  = 4        // vectors in flight, to a thread

	SortInsertion = 32 // on the CPU, the longest bucket that is sorted by insertion
)

// SortRows returns the keys to a thread, given the bytes of a key and of a value that passes through shared memory.
func SortRows(key, value int) int {
	rows := 20 // more would not fit the registers of three blocks
	if value > 0 {
		rows = SortMaxRows // a kernel for pairs has two
	}
	return min(rows, SortTileBytes/SortThreads/max(key, value))
}
