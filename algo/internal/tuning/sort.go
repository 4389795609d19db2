package tuning

// Sort and SortPairs. The kernels' directives repeat the numbers of threads.
const (
	SortThreads   = 384
	SortTileBytes = 30 << 10 // of shared memory, for a tile's keys and then for its values
	SortMaxRows   = 20       // keys to a thread

	SortPrefetch    = 200 // how many tiles ahead of its own a block asks the cache for
	SortGatherLoads = 4   // words of large values in flight, to a thread
	SortLookBack    = 4   // the earlier tiles whose counts a thread loads at once

	SortInsertion = 32 // on the CPU, the longest bucket that is sorted by insertion

	// A launch has as many tiles as keep their counts within a share of the input's bytes, and at least SortMinTiles.
	SortStateShare = 25
	SortMinTiles   = 64

	SortCountBlocks = 1        // to a multiprocessor
	SortCountBytes  = 16 << 10 // the least input for which countDigits has another block
	SortCountLoads  = 4        // vectors in flight, to a thread
)

// SortRows returns the keys to a thread, given the bytes that a key and a value take in shared memory.
func SortRows(key, value int) int {
	return min(SortMaxRows, SortTileBytes/SortThreads/max(key, value))
}
