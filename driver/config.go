package driver

// Dim3 is the size of a grid, a block or a cluster. A Y or Z left at 0 counts as 1.
type Dim3 struct{ X, Y, Z int }

func (d Dim3) store(to *[3]int) { to[0], to[1], to[2] = d.X, d.Y, d.Z }

// A LaunchConfig says how many threads run a kernel, and what they get.
type LaunchConfig struct {
	// Grid counts blocks, and Block the threads in each. A grid with X = 0 launches nothing.
	Grid, Block Dim3
	// SharedBytes is each block's dynamic shared memory, up to the device's limit.
	SharedBytes int
	// Cluster, if set, groups that many blocks so that they can share memory.
	Cluster Dim3
	// Cooperative runs all blocks at once, so that the whole grid can synchronise.
	Cooperative bool
	// Uses lists memory that the kernel reaches through raw addresses, to keep it alive like that of the arguments.
	Uses []Arg
}

// blockThreads is the size of a block where the caller does not choose one.
const blockThreads = 256

// Linear returns a launch of at least n threads in one dimension. The kernel must test its index against n.
func Linear(n int) LaunchConfig {
	return LaunchConfig{Grid: Dim3{X: blocksFor(n, blockThreads)}, Block: Dim3{X: blockThreads}}
}

// blocksFor returns how many blocks hold n threads. It keeps a negative n, for Launch to refuse.
func blocksFor(n, block int) int {
	if n <= 0 {
		return n
	}
	return (n-1)/block + 1
}

// Cover2D is [Cover3D] in two dimensions: for a matrix, x is its rows and y its columns.
func Cover2D(x, y int) LaunchConfig { return Cover3D(x, y, 1) }

// Cover3D returns a launch of at least x by y by z threads, or of none if that range is empty.
// The kernel must test each index against its count.
//
// A block has 256 threads: 32 along X where x has that many, and the rest where they are of most use.
// So the kernel must take the block's shape from blockDim. A grid has at most 65535 blocks along Y and Z,
// which is enough for a y of 16 million or a z of 4 million; a launch of more is refused.
func Cover3D(x, y, z int) LaunchConfig {
	const warp, mostBlocks, deepestBlock = 32, 65535, 64
	block := [3]int{1, 1, 1}
	grow := func(axis, want int) {
		for block[axis] < want && block[0]*block[1]*block[2] < blockThreads {
			block[axis] *= 2
		}
	}
	grow(2, min(blocksFor(z, mostBlocks), deepestBlock))
	grow(1, blocksFor(y, mostBlocks))
	grow(0, min(x, warp))
	grow(1, y)
	grow(2, min(z, deepestBlock))
	grow(0, blockThreads)

	cfg := LaunchConfig{Block: Dim3{block[0], block[1], block[2]}}
	if min(x, y, z) != 0 {
		cfg.Grid = Dim3{blocksFor(x, block[0]), blocksFor(y, block[1]), blocksFor(z, block[2])}
	}
	return cfg
}
