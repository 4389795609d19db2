package gpu

// The sizes at which one kernel, or one way of laying out its threads, gives way to another.
// Any of them gives the right result; these came out best on a Hopper GPU.
const (
	// longRun is the bytes in a run from which nearly all threads stay within one, for words of one byte.
	// Wider words are faster by themselves, so it grows with them.
	longRun = 4096
	// vectorRun and vectorColumn are the bytes in a run and in a column from which realigned vectors beat single bytes.
	// They beat pairs of bytes from twice that run.
	vectorRun    = 8
	vectorColumn = 512
	// scatteredColumn takes the place of vectorColumn where a list picks runs of a vector or more. With gaps in dst it is a sector more.
	scatteredColumn = 96
	// packedColumn is the bytes in a column from which words of four bytes are better stored as vectors.
	packedColumn = 1024
	// acrossWords is the most words in a column whose threads step across the columns.
	acrossWords = 512
	// minStepThreads is the fewest threads in one such step, if it does not start on a line.
	minStepThreads = 256
	// With words of 8 bytes or more, it is wideStepThreads. A thread moves at most vectorSteps vectors.
	wideStepThreads = 1024
	vectorSteps     = 3
	// runSteps, repeatSteps and scatteredSteps are how many steps threads take in the kernels that leave it open.
	runSteps       = 8
	repeatSteps    = 8
	scatteredSteps = 2
	// Threads that pick small elements from columns of up to nearPicks bytes take twice scatteredSteps.
	nearPicks = 1 << 20
	// Threads take all their steps if they pick at least one row in denseRows, from columns of up to nearColumn bytes.
	denseRows = 8
	// minRepeats is how often a vector must be stored to be worth gathering byte by byte.
	minRepeats = 4
	// Columns that repeat across dst go by spans if there are minSpans. A span has about spanBytes. A thread writes
	// spanSteps of them, twice that without gaps, or fewer if that leaves the launch less than minSpanThreads.
	minSpans       = 8
	spanBytes      = 16 << 10
	spanSteps      = 16
	minSpanThreads = 1 << 18
	// Broadcast takes spans only if a period of src's columns has at most maxPeriodBytes in dst.
	maxPeriodBytes = 8 << 20
	// Broadcast may write the start of dst and then copy that. The second launch pays
	// from minCopies of the start, in a dst of twoPassPeriods times HugePeriod bytes.
	minCopies      = 4
	twoPassPeriods = 16
	// A src of uncachedPeriods times HugePeriod bytes is read a tile at a time, for all its repeats together.
	uncachedPeriods = 16
	// cacheBytes is how much of src may be read again and again from the cache.
	cacheBytes = 32 << 20
	// selectBand is the fewest elements of a row that SelectRowsTransposed writes together.
	selectBand = 8

	// Columns of src of up to maxTileColumn bytes go through a tile if their words have at most maxColumnsWidth.
	maxTileColumn   = 32 << 10
	maxColumnsWidth = 2
	// maxPermutedColumn is that limit for a permutation, which has tiles of its own.
	maxPermutedColumn = 4 << 10
	// Such a tile has columnTileBytes, or down to minColumnTileBytes if that makes fewer than minColumnTiles.
	columnTileBytes    = 32 << 10
	minColumnTileBytes = 8 << 10
	minColumnTiles     = 128
	// It has at most fewTileRuns runs of src with gaps, if those have fewRunsBytes each.
	fewRunsBytes = 512
	// minEdgedRun is the fewest bytes between gaps in dst for columns_runs.
	minEdgedRun = 512
	// Runs with gaps between them need minGappedSrc and minGappedDst bytes for it. The latter doubles for wider words, and halves with a list.
	minGappedSrc = 64
	minGappedDst = 16
	// Reading a column with gaps round it into a tile takes as long as picking minPickedWords words without one,
	// and another for every tileBytesPerPick.
	minPickedWords   = 24
	tileBytesPerPick = 8
	// columns_runs needs runs of minColumnRun bytes.
	minColumnRun = 8
	// From longColumnRun bytes, columns_words needs four times as many groups to beat it.
	longColumnRun = 64
	// Runs shorter than ampleRun need minWordShare words of dst for each 100 bytes that memory moves, or half that
	// without gaps. With fewer, instructions are no limit to the kernels without a tile.
	ampleRun     = 16
	minWordShare = 30
	// A tile of columns_words has at least minGroups groups, and beats columns_runs from ampleGroups.
	// With manyGroups it can afford larger ones, which are better aligned.
	minGroups   = 3
	ampleGroups = 24
	manyGroups  = 12
	// Lift writes the whole of columns that have up to maxRewrittenColumn bytes.
	maxRewrittenColumn = 512
	// BitReverse gathers words from whole columns that have up to maxReversedColumn bytes.
	maxReversedColumn = 256
	// A tile of columns is padded, or gives way to a transpose, if a warp would gather maxBankConflicts words from one bank.
	maxBankConflicts = 8

	// permute_tiled takes over where a warp of permute_words would read from scatteredLines lines.
	scatteredLines = 8
	// Its tiles have about wordTileWords words, or twice as many single bytes, in columns of wordTileRun bytes.
	wordTileWords = 4096
	wordTileRun   = 128
	// It prefetches dst if gaps are up to prefetchedSegment bytes apart.
	prefetchedSegment = 512

	// A row selection in two passes takes strips of about stripBytes of each row, or more if they fit usualScratch.
	// SelectRowsTransposed writes each piece by itself, and so takes strips of wideStripBytes.
	stripBytes     = 256
	wideStripBytes = 1024
	usualScratch   = 256 << 20
	// It is for elements of up to maxPickedElement bytes. Its second pass reads runs of pickedRun bytes.
	maxPickedElement = 64
	pickedRun        = 256
	// Reading a sector from the cache takes as long as copying cachedSectorCost bytes from or to memory, or
	// nearSectorCost if it is in a column of up to nearColumn bytes.
	cachedSectorCost = 36
	nearSectorCost   = 8
	nearColumn       = 64 << 10

	// A selection by buckets has at least minBuckets. Putting an element back in order takes as long as copying bucketedWordCost bytes,
	// or that for every four of its words.
	minBuckets       = 5
	bucketedWordCost = 16

	// maxTilePadding is the most bytes of zeros in a column that TransposePad puts through its tiles.
	maxTilePadding = 1024

	// tileBytes is the usual size of a tile.
	tileBytes = 16 << 10
	// minTileThreads is the fewest threads in a block of a tiled kernel.
	minTileThreads = warpThreads
	// maxSharedBytes is what a block may take, if the device has it.
	maxSharedBytes = 76 << 10
	// denseBanks is the fewest banks that half a warp must reach for a dense src to be read as one run.
	denseBanks = 8
	// skewedRows is the rows in a tile of single bytes whose dst is misaligned.
	skewedRows = 128
	// transpose_narrow takes misaligned columns of dst from minNarrowBytes bytes to narrowWords words long,
	// with at least narrowThreads threads, or in a small tile one for every narrowThreadBytes.
	minNarrowBytes    = 4
	narrowWords       = 128
	narrowThreads     = 256
	narrowThreadBytes = 48
	// narrowGroup and wideGroup are how many tiles blocks go across before they go down.
	narrowGroup = 32
	wideGroup   = 512
	// transpose_folded is for a first axis of dst of up to maxFoldedRun bytes, and columns of src of at least minFoldedColumn.
	maxFoldedRun    = 512
	minFoldedColumn = 8
	// maxTileElement is the size of the largest element that needs a tile to coalesce.
	maxTileElement = 256
	// smallElement is the size of the largest misaligned element that gets a larger tile.
	smallElement = 9
	// interleave_bytes takes misaligned elements of up to maxInterleavedBytes. Single bytes need minInterleavedRows rows.
	minInterleavedRows  = 32
	maxInterleavedBytes = 9
	// A block prefetches the ends of runs from minLatePrefetch to maxLatePrefetch bytes as it writes them, and of others before it reads.
	minLatePrefetch = 48
	maxLatePrefetch = 512
	// skewedBlocks is how many blocks of transpose_skewed a multiprocessor runs at once.
	skewedBlocks = 3
	// smallCopy is the bytes up to which planning tiles takes longer than they save.
	smallCopy = 8 << 10
	// tinyMatrix is the bytes up to which a matrix is too small to give a block work. For wider words it is up to three times that.
	tinyMatrix = 1024
	// tinyColumn is the bytes below which a column with gaps round it holds too few vectors for a tile.
	tinyColumn = 16
	// A column of at most fewRuns elements is too short for a tile up to four times tinyColumn.
	fewRuns = 6
	// With more than two axes, a column of words of 4 bytes or more needs shortBatchedColumn bytes, and one of transpose_narrow minBatchedNarrowBytes.
	shortBatchedColumn    = 96
	minBatchedNarrowBytes = 21
	// reversedRun is the bytes that BitReverse wants in a run; it wants twice that if runs are misaligned.
	reversedRun = 256
	// reversedNearBits is how many bits of a row BitReverse keeps together, beyond a tile, on each side.
	reversedNearBits = 3
)

// These are variables so that tests can send small matrices down the paths of huge ones.
var (
	// Index64From is the number of threads, or of bytes in a column or a stride, from which kernels count in 64 bits.
	// It leaves room for the idle threads of the last block.
	Index64From = 1<<31 - 1<<24
	// HugePeriod is the bytes in a column of src from which Broadcast cannot count on the cache to hold it.
	HugePeriod = 1 << 20
	// CachedColumns is the bytes of src from which a selection can pick at random without going to memory.
	CachedColumns = 24 << 20
	// BucketBytes is the part of a column that a bucket of indices is for.
	BucketBytes = 12 << 20
	// LaunchCost is the bytes that could be read or written in the time that one more launch takes.
	LaunchCost = 8 << 20
	// MaxSelectScratch is the most scratch memory that a row selection takes.
	MaxSelectScratch = 512 << 20
	// MaxPieceBytes is the size of the largest piece that CopyRows cuts. It leaves a matrix of twice that whole.
	MaxPieceBytes = 16 << 20
)
