package tuning

// Scan.
const (
	ScanThreads         = 256
	ScanUnstagedThreads = 64       // for elements that are too large for shared memory
	ScanTileBytes       = 40 << 10 // at most; an input that would not fill the device gets less
	ScanMinRun          = 5        // the fewest elements for a thread, over which the warp's own scan is spread
	ScanLoads           = 9        // the vectors that a thread has in flight
	ScanStridedLoads    = 5        // the same for any other piece
	ScanPartBytes       = 64 << 10 // a task on the CPU
)

// Compact.
const (
	CompactThreads      = 256
	CompactMinWarpBytes = 512      // of src, for an input that would not fill the device
	CompactWarpBytes    = 16 << 10 // of src, at most
	CompactInPlaceBytes = 4 << 10  // the same in place, where they pass through shared memory
	CompactLoads        = 8        // the words that a thread has in flight
	CompactPartBytes    = 64 << 10 // a task on the CPU
)
