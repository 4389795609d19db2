package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	broadcastKernels = newRemapKernels("broadcast")
	broadcastRepeat  = newKernel("broadcast_repeat")
)

// liftKernels are for a src whose columns do not wrap round.
var liftKernels = func() *remapKernels {
	k := *broadcastKernels
	k.words[0], k.words[1] = newKernel("lift_1"), newKernel("lift_2")
	return &k
}()

// broadcastMap is Broadcast in ptx/broadcast.cu.
type broadcastMap struct {
	source
	period, cols divisor
}

func newBroadcast(dst, src *core.Matrix) remap[broadcastMap] {
	return remap[broadcastMap]{newTarget(dst), broadcastMap{newSource(src), newDivisor(height(src)), newDivisor(src.Cols)}}
}

// Broadcast sets dst[i,j] = src[i % rows, j % cols].
func Broadcast(s *core.Stream, dst, src core.Matrix) error {
	src = src.Sub(0, 0, min(src.Rows, dst.Rows), min(src.Cols, dst.Cols))
	if dst.Dense() && src.Cols == 1 && dst.Rows%src.Rows == 0 {
		dst = flatten(dst)
	}
	period := height(&src)
	args := newBroadcast(&dst, &src)
	if g, ok := args.dst.stepRepeats(period); ok {
		return launch(s, broadcastRepeat, g, &args, writes(dst.Mem), reads(src.Mem))
	}
	x := args.m.texture(period, period)
	if gainsFromSeed(&dst, x) {
		if cols := intmath.RoundUp(intmath.CeilDiv(HugePeriod, height(&dst)), src.Cols); dst.Cols >= leastCopies*cols {
			return launchSeeded(s, dst, src, cols)
		}
	}
	if period < vectorColumn {
		x.run = 1 // nearly every vector would reach past an end of src
	}
	if period >= HugePeriod && dst.Rows > src.Rows {
		return launch(s, broadcastKernels.long, args.dst.stepPhases(period), &args, writes(dst.Mem), reads(src.Mem))
	}
	if dst.Cols > src.Cols && src.Mem.Size() > cacheBytes {
		x.band = cacheBand(src.Cols)
	}
	if src.Cols == 1 || src.Cols == dst.Cols {
		return launchRemap(s, liftKernels, &dst, args.m, x, writes(dst.Mem), reads(src.Mem))
	}
	return launchRemap(s, broadcastKernels, &dst, args.m, x, writes(dst.Mem), reads(src.Mem))
}

// gainsFromSeed reports whether a large dst has short misaligned runs, where copies of its own columns have long ones.
func gainsFromSeed(dst *core.Matrix, x texture) bool {
	width := alignment(x.grain|int(dst.Mem.Addr())|pitch(dst), vectorBytes)
	return dst.Mem.Size() >= seededPeriods*HugePeriod && width <= 2 && x.run < longRun && (dst.Dense() || height(dst) >= longRun*width)
}

// launchSeeded fills the first cols columns of dst from src, and the rest from those.
func launchSeeded(s *core.Stream, dst, src core.Matrix, cols int) error {
	if _, err := broadcastKernels.long().On(s.Device()); err != nil {
		return err // before any of dst is written
	}
	seed, rest := dst.Sub(0, 0, dst.Rows, cols), dst.Sub(0, cols, dst.Rows, dst.Cols-cols)
	if err := Broadcast(s, seed, src); err != nil {
		return err
	}
	if dst.Dense() {
		seed, rest = flatten(seed), flatten(rest)
	}
	args := newBroadcast(&rest, &seed)
	var g grid
	if dst.Dense() {
		g = args.dst.stepPhases(height(&seed))
	} else {
		g = args.dst.stepAlong(longStroke, warpThreads, lineBytes, lineBytes, cacheBand(cols))
	}
	return launch(s, broadcastKernels.long, g, &args, writes(rest.Mem), reads(seed.Mem))
}

// cacheBand returns how much of each of so many columns of src to copy everywhere before going on.
func cacheBand(cols int) int { return max(cacheBytes/8/cols, 4*longRun) }
