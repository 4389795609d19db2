package tuning

// ScanTile returns the threads and the most bytes of a block, for elements of that size and that many bytes for each multiprocessor.
func ScanTile(size, share int) (threads, bytes int) {
	switch {
	case size > 16: // long runs spread the cost of the warps' own scans
		return 128, 36 << 10
	case share <= 512<<10: // short runs end sooner
		return 256, 36 << 10
	}
	return 128, 26 << 10 // eight blocks fill a multiprocessor's shared memory
}

// Scan.
const (
	ScanUnstagedThreads = 128      // for elements that are too large for shared memory
	ScanMinTileBytes    = 12 << 10 // for an input that would not fill the device
	ScanMinRun          = 5        // the fewest elements for a thread
	ScanLoads           = 9        // the pieces that a thread has in flight
	ScanStridedLoads    = 5        // the same, where they are in several columns
	ScanStores          = 3        // the pieces that it stores in one turn
	ScanShifts          = 5        // the vectors of a misaligned column that it shifts in one turn
	ScanPartBytes       = 64 << 10 // a task on the CPU
)

// Compact.
const (
	CompactThreads        = 512
	CompactInPlaceThreads = 256
	CompactMinWarpBytes   = 1 << 10  // of src, for an input that would not fill the device
	CompactWarpBytes      = 16 << 10 // of src, at most
	CompactInPlaceBytes   = 3 << 10  // the same in place, where they pass through shared memory
	CompactLoads          = 8        // the words that a thread has in flight
	CompactPartBytes      = 64 << 10 // a task on the CPU
)
