package reduce

import (
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A tile is copied to shared memory as runs of bytes, in aligned vectors. A run keeps its offset in a vector:
//
//	global   |. . a b|c d e .|. . . .|. f g h|i j . .|       a run is a column, or several with their gaps
//	shared   |. . a b|c d e .|. f g h|i j . .|
//	              <--- pitch --->
const (
	tileVectors = threads * tuning.ReduceLoads
	tileBytes   = tileVectors * vectorBytes
)

type tile [tuning.ReduceSharedBytes / vectorBytes]intrinsic.Vector

// A staging is the layout of a tile's runs.
type staging struct {
	skip       int    // how many more bytes it is from one run to the next in global memory than in shared
	readable   int    // bytes from the start of src that may be read, gaps too
	pitch      uint32 // bytes from one run to the next in shared memory
	vectors    uint32 // the most that a run touches, or 0 if a tile is one run
	reciprocal uint32 // of vectors, times 1<<reciprocalShift
}

const reciprocalShift = 20 // exact for tileVectors * tileVectors

// newStaging lays out runs of that many bytes, which start at base plus any multiple of stride.
// It also returns how many fit a tile.
func newStaging(base uint64, runBytes, stride, readable int) (staging, int) {
	vectors := intmath.CeilDiv(worstOffset(base, stride)+runBytes, vectorBytes)
	pitch := vectors*vectorBytes + stride%vectorBytes
	if pitch%(2*vectorBytes) == 0 {
		pitch += vectorBytes // or threads that each read a run would use few banks
	}
	g := staging{stride - pitch, readable, uint32(pitch), uint32(vectors), uint32(intmath.CeilDiv(1<<reciprocalShift, vectors))}
	return g, min(tileVectors/vectors, (tuning.ReduceSharedBytes-2*vectorBytes)/pitch)
}

// oneRun is the staging of a tile that is a single run.
func oneRun(readable int) staging { return staging{readable: readable} }

// worstOffset returns how far into a vector base plus a multiple of stride can be.
func worstOffset(base uint64, stride int) int {
	unit := stride | vectorBytes
	unit &= -unit
	return int(base)&(unit-1) + vectorBytes - unit
}

// stage copies the runs that start offset bytes into src, and returns the first one's place in sh.
// All threads call it, and some may still be reading the last tile.
func stage(t gpu.Thread, sh *tile, src *byte, offset int, runs, runBytes uint32, g staging) *byte {
	thread, skew := uint32(t.ThreadIndex().X), (address(src)+uint32(offset))%vectorBytes
	offset -= int(skew)
	from, to := addBytes(src, offset), intrinsic.Cast[byte](sh)
	vectors := runs * g.vectors
	if g.vectors == 0 {
		vectors = (skew + runBytes + vectorBytes - 1) / vectorBytes
	}
	// locate returns the place of a vector in shared memory, and its run.
	locate := func(i uint32) (at, run uint32) {
		run = i * g.reciprocal >> reciprocalShift
		return i*vectorBytes + (skew+run*(g.pitch-g.vectors*vectorBytes))&^(vectorBytes-1), run
	}
	load := func(at, run uint32) intrinsic.Vector {
		return intrinsic.Load(intrinsic.Cast[intrinsic.Vector](addBytes(from, int(run)*g.skip+int(at))))
	}
	store := func(at uint32, v intrinsic.Vector) {
		intrinsic.Store(intrinsic.Cast[intrinsic.Vector](addBytes(to, int(at))), v)
	}

	if last, lastRun := locate(vectors - 1); offset >= 0 && offset+int(lastRun)*g.skip+int(last)+vectorBytes <= g.readable {
		var (
			loaded [tuning.ReduceLoads]intrinsic.Vector
			places [tuning.ReduceLoads]uint32
		)
		for k := range uint32(tuning.ReduceLoads) {
			at, run := locate(min(thread+k*threads, vectors-1))
			loaded[k], places[k] = load(at, run), at
		}
		t.Sync() // also keeps the driver from moving a load down to its store
		for k := range uint32(tuning.ReduceLoads) {
			if thread+k*threads < vectors {
				store(places[k], loaded[k])
			}
		}
	} else { // whole vectors would leave what is readable
		t.Sync()
		copyEnds(thread, to, from, skew, runs, runBytes, g)
		for i := thread; i < vectors; i += threads {
			intrinsic.KeepRolled()
			if at, run := locate(i); at >= skew+run*g.pitch && at+vectorBytes <= skew+run*g.pitch+runBytes {
				store(at, load(at, run))
			}
		}
	}
	t.Sync()
	return addBytes(to, int(skew))
}

// copyEnds copies the bytes of each run that are before its first whole vector or after its last.
func copyEnds(thread uint32, to, from *byte, skew, runs, runBytes uint32, g staging) {
	for run := thread / (2 * vectorBytes); run < runs; run += threads / (2 * vectorBytes) {
		intrinsic.KeepRolled()
		start := skew + run*g.pitch
		head := min(-start%vectorBytes, runBytes)
		at, end := thread%vectorBytes, head
		if thread&vectorBytes != 0 {
			at, end = at+head+(runBytes-head)/vectorBytes*vectorBytes, runBytes
		}
		if at < end {
			*addBytes(to, int(start+at)) = *addBytes(from, int(run)*g.skip+int(start+at))
		}
	}
}
