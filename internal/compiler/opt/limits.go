package opt

// Sizes are in IR instructions. docs/compiler.md states these limits.
const (
	// A huge function gets less work done on it, so that no input takes minutes.
	minRounds, maxRounds = 4, 50   // of a group of passes that repeats
	roundWork            = 250_000 // those rounds, times the function's size
	loopWork             = 200_000 // the loops that one pass changes, times that size

	// Inlining.
	smallFunction = 48      // is always inlined
	inlineGrowth  = 2400    // what the further copies of a larger one may add up to
	maxFunction   = 200_000 // a kernel that must inline more is refused

	// Unrolling a loop with a constant count, whole.
	maxTrips       = 256
	unrolledLoop   = 1536   // its size afterwards
	unrolledArrays = 16_384 // the same, if that gives a local array constant indices
	unrolledTotal  = 40_000 // the function's size afterwards

	// Unrolling other loops.
	unrollFactor = 4
	unrollBody   = 64

	versionBody  = 2000 // the largest loop that is copied to drop its checks
	maxVersioned = 64   // such loops in a function
	rotateHeader = 48   // the most that is copied to put a loop's test at its end
	speculated   = 12   // the most that runs needlessly to save a branch
	predicated   = 24   // the same, of an arm that has checks

	maxPromoted = 2048 // bytes of a variable that is kept in registers
	maxExpanded = 256  // accesses that replace a clear or a copy of constant size

	smallForm = 2500 // the largest kernel that also gets a form for small launches

	// A streaming `for` kernel.
	vectorBytes = 16       // the widest access
	streamBytes = 64       // the most that a thread takes from one slice in a turn
	stagedBytes = 40 << 10 // a block's shared memory, for elements of odd sizes
	widenedBody = 800      // the size of all its lanes together
)
