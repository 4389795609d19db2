package tuning

// The sizes of TopK. The kernels' directives repeat those of their blocks.
const (
	// TopKShortWarps is the number of warps in a block that takes short columns.
	TopKShortWarps = 4
	// TopKTopLevel is the most maxima in the level of the tree from which a block starts.
	TopKTopLevel = 4096
	// TopKMaximaBlock is the number of threads in a block that builds the tree.
	TopKMaximaBlock = 256
	// TopKRadixBlock is the number of threads in a block that selects by digits.
	TopKRadixBlock = 256
	// TopKRadixSplitRows is the height from which several blocks select by digits from one column.
	// It also keeps their counts below 5% of the column.
	TopKRadixSplitRows = 1 << 16
	// TopKRadixChunkRows is the fewest rows that each of those blocks takes.
	TopKRadixChunkRows = 1 << 13
	// TopKRadixBlocksPerSM is how many of them are started for each multiprocessor.
	TopKRadixBlocksPerSM = 4
	// TopKSortTile is the number of results that a block sorts in shared memory.
	TopKSortTile = 2048
	// TopKSortBlock is the threads of that block.
	TopKSortBlock = 512
)

// TopKDirectRows returns the tallest column that one block takes without a tree of maxima.
// The least also keeps the padding of that tree below 5% of the column.
func TopKDirectRows(k int) int { return min(max(128*k, 4096), 8192) }

// TopKCandidates returns how many candidates a block may keep for k results. Room for more saves rounds of counting.
func TopKCandidates(k int) int { return k + max(k/4, 16) }

// TopKShortCost estimates the instructions that a warp runs for its short columns, of which 2^logLanes lanes share
// each. A lane looks at run keys once, and at part of them for each result.
func TopKShortCost(k, logLanes, run, part int) int {
	return 150 + 11*run + k*(45+4*logLanes+11*part)
}

// TopKDirectCost is the same estimate for a block of that many warps, which takes one column.
func TopKDirectCost(k, warps int) int { return 680*warps + k*k/10 }
