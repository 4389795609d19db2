package gpu

import (
	"math/bits"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// tileKernels are a family's kernels for each kind of element in ptx/element.cuh.
type tileKernels struct{ of1, of2, of3, of4, of4n, of16n, ofFew, ofAny kernel }

// newTileKernels names a family's kernels. Those that it lacks must never be chosen.
func newTileKernels(family string) *tileKernels {
	k := func(kind string) kernel { return newKernel(family + "_" + kind) }
	return &tileKernels{k("1"), k("2"), k("3"), k("4"), k("4n"), k("16n"), k("few"), k("any")}
}

// choose returns the kernel for elements of that size, given the alignment mask of both sides. few is what tilePitch was given.
// of4n stands in for an of16n that is nil.
func (k *tileKernels) choose(size, alignMask int, few bool) kernel {
	switch width := alignment(size|alignMask, vectorBytes); {
	case few:
		return k.ofFew
	case width == vectorBytes && k.of16n != nil:
		return k.of16n
	case width >= 4 && size > 4:
		return k.of4n
	case size == 4 && width == 4:
		return k.of4
	case size == 2 && width == 2:
		return k.of2
	case size == 1:
		return k.of1
	case size == 3:
		return k.of3
	}
	return k.ofAny
}

// A spacing says where runs lie: a stride apart, plus a jump after every bundle runs. Runs along two axes
// have the length of the faster axis as their bundle; runs along one have 1.
type spacing struct{ stride, bundle, jump int }

func evenSpacing(stride int) spacing { return spacing{stride: stride, bundle: 1} }

// offset returns where run i is.
func (s spacing) offset(i int) int { return i*s.stride + i/s.bundle*s.jump }

// alignMask returns the alignment mask of the offsets.
func (s spacing) alignMask() int { return s.stride | s.jump }

// runs is one side of a tile: so many runs of so many vectors.
type runs struct {
	count, vectors int
	spacing
}

// newRuns returns runs of length bytes, whose addresses have that alignment mask.
func newRuns(count, length int, s spacing, alignMask int) runs {
	return runs{count, intmath.CeilDiv(length+vectorBytes-alignment(alignMask, vectorBytes), vectorBytes), s}
}

// minTileThreads returns the fewest threads that form a rectangle: it must be as high as all runs, or hold one whole bundle.
func (r runs) minTileThreads() int { return min(r.count, r.vectors*r.bundle) }

// rectangle returns the width and height in which threads cover the runs in the fewest steps, and how many those are.
func (r runs) rectangle(threads int) (width, height, steps int) {
	if height = threads / (r.vectors * r.bundle) * r.bundle; height > 0 {
		width, steps = r.vectors, intmath.CeilDiv(r.count, height)
	}
	const lineVectors = lineBytes / vectorBytes
	along := min(threads/r.count, r.vectors)
	if along >= lineVectors {
		along -= along % lineVectors
	}
	if steps == 0 || along >= lineVectors && intmath.CeilDiv(r.vectors, along) < steps {
		return along, r.count, intmath.CeilDiv(r.vectors, along)
	}
	return width, height, steps
}

// side lays that many threads over the runs.
func (r runs) side(threads int) tileSide {
	width, height, _ := r.rectangle(threads)
	s := tileSide{
		stride: uint64(r.stride), jump: uint64(r.jump), bundle: newSmallDivisor(r.bundle), width: newSmallDivisor(width),
		threads: uint32(width * height), bytes: uint32(r.vectors * vectorBytes),
	}
	if width == r.vectors {
		s.stepRuns, s.step = uint32(height), uint64(r.offset(height))
	} else {
		s.stepBytes, s.step = uint32(width*vectorBytes), uint64(width*vectorBytes)
	}
	return s
}

// newTileLayout returns a tile, and the fewest threads, from least to most, that have all of its loads in flight at once.
// More threads would only repeat a thread's setup.
func newTileLayout(dst, src runs, size, pitch, least, most int) (tileLayout, int) {
	threads := max(intmath.CeilDiv(src.count*src.vectors, tileLoads), src.minTileThreads(), dst.minTileThreads(), least)
	for threads = min(intmath.RoundUp(threads, warpThreads), most); threads < most; threads += warpThreads {
		if _, _, steps := src.rectangle(threads); steps <= tileLoads {
			break
		}
	}
	return tileLayout{dst: dst.side(threads), src: src.side(threads), size: newSmallDivisor(size), pitch: uint32(pitch), cutMask: vectorBytes - 1}, threads
}

// prefetchEnds has blocks prefetch the ends of runs of dst, which have that many bytes, if those share sectors with gaps.
func (t *tileLayout) prefetchEnds(sharesSectors bool, length int) {
	late := length >= minLatePrefetch && length <= maxLatePrefetch
	t.prefetchEarly, t.prefetchLate = flag(sharesSectors && !late), flag(sharesSectors && late)
}

// minPitch returns the least distance between the runs in shared memory that keeps their misalignment.
func (r runs) minPitch() int { return r.vectors*vectorBytes + r.stride%vectorBytes }

// tilePitch returns the distance between runs in shared memory. It spreads the lanes that gather from them over the banks.
// few says that the kernel is one for FewBytes, whose pitch may be any number of words.
func tilePitch(src runs, size int, few bool) int {
	least := src.minPitch()
	switch {
	case size < vectorBytes:
		return spreadPitch(least, size, few)
	case least < 2*bankCycleBytes:
		return least | vectorBytes*int(flag(least%vectorBytes == 0))
	}
	// An element of the next run comes near the banks that the next element of the same run has.
	return least + (size-least+vectorBytes/2)&(bankCycleBytes-vectorBytes)
}

// isFew reports whether elements of that size are for FewBytes of ptx/element.cuh.
func isFew(size int) bool { return size > 4 && size < 8 }

// spreadPitch returns the one of a few pitches that puts the lanes on the most banks.
func spreadPitch(least, size int, few bool) int {
	step, lanes := vectorBytes, warpThreads/2
	if few {
		step, lanes = 4, warpThreads
	}
	best, most := least, 0
	for pitch := least; pitch < least+4*vectorBytes && most < lanes; pitch += step {
		if n := banksReached(pitch, size, lanes); n > most {
			best, most = pitch, n
		}
	}
	return best
}

// banksReached returns how many banks that many lanes gather from, in a tile with that pitch. Odd sizes have no swizzle.
func banksReached(pitch, size, lanes int) int {
	banks, swizzled := uint32(0), flag(size <= 4 || size%4 == 0)
	for x := uint32(0); x < uint32(lanes)*vectorBytes; x += vectorBytes {
		at := x/uint32(size)*uint32(pitch) + x%uint32(size)
		banks |= 1 << ((at/4 ^ at/bankCycleBytes*swizzled) % 32)
	}
	return bits.OnesCount32(banks)
}

// sharedBytes returns the shared memory that a tile of that size takes.
func sharedBytes(bytes int) int { return intmath.RoundUp(bytes+tileMargin, bankCycleBytes) }

// sharedLimit returns the most shared memory that a block on s takes.
func sharedLimit(s *core.Stream) int {
	return min(maxSharedBytes, s.Device().Properties().MaxSharedPerBlock)
}

// soleBlockLimit is sharedLimit where a larger tile is worth leaving a multiprocessor only one block.
func soleBlockLimit(s *core.Stream) int {
	return min(2*maxSharedBytes, s.Device().Properties().MaxSharedPerBlock)
}
