package tuning

// Histogram.
const (
	HistogramLoads      = 4        // vectors in flight, to a thread
	HistogramBlocks     = 1        // to a multiprocessor
	HistogramBlockBytes = 16 << 10 // the least input for which there is another block

	HistogramCopiesBytes = 48 << 10 // of shared memory, up to which a bin gets more counters
	HistogramMaxWindows  = 16       // past this, atomics on global memory are faster than reading the input again
	HistogramMinPerBin   = 16       // with fewer elements, clearing and reading many counters is most of the work
	HistogramCacheSlots  = 4096
)
