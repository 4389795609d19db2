package tuning

// Sort and SortPairs. The numbers of threads are in the kernels' directives.
const (
	SortTileBytes  = 45 << 10 // of shared memory. The larger a tile, the longer the runs that it writes
	SortMaxRows    = 28
	SortGatherRows = 16 // fewer, since the driver takes longer to compile that kernel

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

// SortRows returns the keys to a thread, given the threads of a block and the bytes of a key and of a value.
// Values that are gathered take 4 bytes of shared memory each.
func SortRows(threads, key, value int, gathers bool) int {
	if gathers {
		return min(SortGatherRows, SortTileBytes/threads/max(key, 4))
	}
	return min(SortMaxRows, SortTileBytes/threads/max(key, value))
}
