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
	stride     int    // bytes from one run to the next in global memory
	readable   int    // bytes from the start of src that may be read, gaps too
	pitch      uint32 // bytes from one run to the next in shared memory
	vectors    uint32 // the most that a run touches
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
	g := staging{stride, readable, uint32(pitch), uint32(vectors), uint32(intmath.CeilDiv(1<<reciprocalShift, vectors))}
	return g, min(tileVectors/vectors, (tuning.ReduceSharedBytes-2*vectorBytes)/pitch)
}

// oneRun is the staging of a tile that is a single run.
func oneRun(readable int) staging {
	return staging{readable: readable, vectors: tileVectors, reciprocal: 1 << reciprocalShift / tileVectors}
}

// worstOffset returns how far into a vector base plus a multiple of stride can be.
func worstOffset(base uint64, stride int) int {
	unit := stride | vectorBytes
	unit &= -unit
	return int(base)&(unit-1) + vectorBytes - unit
}

// stage copies the runs that start offset bytes into src, and returns the first one's place in sh. All threads call it.
func stage(t gpu.Thread, sh *tile, src *byte, offset int, runs, runBytes uint32, g staging) *byte {
	thread, from := uint32(t.ThreadIndex().X), intrinsic.Advance(src, offset)
	skew := address(from) % vectorBytes
	to := intrinsic.Cast[byte](sh)

	// A vector may reach past the ends of its run, unless that could leave what is readable.
	margin := uint32(vectorBytes - 1)
	if offset < vectorBytes || offset+int(runs-1)*g.stride+int(runBytes)+vectorBytes > g.readable {
		margin = 0
	}
	var (
		vectors [tuning.ReduceLoads]intrinsic.Vector
		places  [tuning.ReduceLoads]int32
	)
	for k := range uint32(tuning.ReduceLoads) {
		i := thread + k*threads
		run := i * g.reciprocal >> reciprocalShift
		start := skew + run*g.pitch
		at := int32((i-run*g.vectors)*vectorBytes - start%vectorBytes) // in the run
		if places[k] = -1; run < runs && at >= -int32(margin) && at+vectorBytes <= int32(runBytes+margin) {
			places[k] = int32(start) + at
			vectors[k] = intrinsic.LoadReadOnly(intrinsic.Cast[intrinsic.Vector](intrinsic.Advance(from, int(run)*g.stride+int(at))))
		}
	}
	for k := range tuning.ReduceLoads {
		if places[k] >= 0 {
			intrinsic.Store(intrinsic.Cast[intrinsic.Vector](intrinsic.Advance(to, int(places[k]))), vectors[k])
		}
	}
	if margin == 0 {
		copyEnds(thread, to, from, skew, runs, runBytes, g)
	}
	t.Sync()
	return intrinsic.Advance(to, int(skew))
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
			*intrinsic.Advance(to, int(start+at)) = *intrinsic.Advance(from, int(run)*g.stride+int(at))
		}
	}
}
