package ops

// These agree with ptx/tile.cuh and ptx/element.cuh.
const (
	tileLoads      = 8   // vectors that a thread has in flight
	mostThreads    = 512 // in a block
	tileMargin     = 64  // bytes of shared memory round a tile, for its misalignment and for loads that reach past it
	mostTileBytes  = 48 << 10
	swizzleBytes   = 128
	bankCycleBytes = 128
)

// tileKernels are what TILED in ptx/element.cuh makes.
type tileKernels struct{ of1, of2, of4, of4n, of16n, ofAny kernel }

func newTileKernels(family string) *tileKernels {
	k := func(kind string) kernel { return newKernel(family + "_" + kind) }
	return &tileKernels{k("1"), k("2"), k("4"), k("4n"), k("16n"), k("any")}
}

// choose returns the kernel for elements of that size, given the bitwise or of all addresses and strides.
func (k *tileKernels) choose(size, grain int) kernel {
	switch width := alignment(size|grain, vectorBytes); {
	case width == vectorBytes:
		return k.of16n
	case width >= 4 && size > 4:
		return k.of4n
	case width == 4:
		return k.of4
	case size == 2 && width == 2:
		return k.of2
	case size == 1:
		return k.of1
	}
	return k.ofAny
}

// runs is one side of a tile: so many runs of so many vectors, a stride apart in memory.
type runs struct{ count, vectors, stride int }

// newRuns returns runs of length bytes. grain is the bitwise or of the numbers that their addresses are sums of.
func newRuns(count, length, stride, grain int) runs {
	return runs{count, ceilDiv(length+vectorBytes-alignment(grain, vectorBytes), vectorBytes), stride}
}

// rectangle returns the width and height in which threads cover the runs in the fewest steps, and how many those are.
func (r runs) rectangle(threads int) (width, height, steps int) {
	if r.vectors <= threads {
		width, height = r.vectors, threads/r.vectors
		steps = ceilDiv(r.count, height)
	}
	const lineVectors = lineBytes / vectorBytes
	along := threads / r.count
	if along >= lineVectors {
		along -= along % lineVectors
	}
	if steps == 0 || along >= lineVectors && ceilDiv(r.vectors, along) < steps {
		return along, r.count, ceilDiv(r.vectors, along)
	}
	return width, height, steps
}

// side is Side in ptx/tile.cuh.
type side struct {
	stride, step                        uint64
	width                               smallDivisor
	threads, stepRuns, stepBytes, bytes uint32
}

func (r runs) side(threads int) side {
	width, height, _ := r.rectangle(threads)
	s := side{stride: uint64(r.stride), width: newSmallDivisor(width), threads: uint32(width * height), bytes: uint32(r.vectors * vectorBytes)}
	if width == r.vectors {
		s.stepRuns, s.step = uint32(height), uint64(height*r.stride)
	} else {
		s.stepBytes, s.step = uint32(width*vectorBytes), uint64(width*vectorBytes)
	}
	return s
}

// tile is Tile in ptx/tile.cuh.
type tile struct {
	dst, src    side
	size        smallDivisor
	pitch, mask uint32
}

// newTile returns a tile, and the fewest threads that have all of its loads in flight at once.
func newTile(dst, src runs, size, pitch, cut int) (tile, int) {
	// A rectangle must span the runs, or one run.
	threads := max(ceilDiv(src.count*src.vectors, tileLoads), min(src.count, src.vectors), min(dst.count, dst.vectors), leastThreads)
	for threads = min(roundUp(threads, warpThreads), mostThreads); threads < mostThreads; threads += warpThreads {
		if _, _, steps := src.rectangle(threads); steps <= tileLoads {
			break
		}
	}
	return tile{dst.side(threads), src.side(threads), newSmallDivisor(size), uint32(pitch), uint32(cut - 1)}, threads
}

// tilePitch returns the distance between runs in shared memory. It keeps their misalignment, and
// brings an element of the next run near the banks that the next element of the same run has.
func tilePitch(src runs, size int) int {
	least := src.vectors*vectorBytes + src.stride%vectorBytes
	if least < 2*bankCycleBytes || size <= 4 {
		return least | vectorBytes*int(flag(least%vectorBytes == 0))
	}
	return least + (size-least+vectorBytes/2)&(bankCycleBytes-vectorBytes)
}

// sharedBytes returns the shared memory that a tile of that size takes.
func sharedBytes(bytes int) int { return roundUp(bytes+tileMargin, swizzleBytes) }
