package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	broadcastKernels = &remapKernels{newWordKernels("broadcast"), newKernel("broadcast_packed"), newKernel("broadcast_runs"), newKernel("broadcast_long")}
	liftColumns      = newColumnKernels("lift")
	broadcastAcross  = newKernel("broadcast_across")
	broadcastRepeat  = newKernel("broadcast_repeat")
)

// liftKernels are for a src whose columns do not wrap round.
var liftKernels = func() *remapKernels {
	k := *broadcastKernels
	k.words[0], k.words[1] = newKernel("lift_1"), newKernel("lift_2")
	return &k
}()

func describeBroadcast(args *remapArgs[broadcastMap], dst, src *core.Matrix) {
	args.dst.describe(dst)
	args.srcMap.source, args.srcMap.period, args.srcMap.cols = newSource(src), newDivisor(height(src)), newDivisor(src.Cols)
}

// Broadcast sets to[i,j] = from[i % rows, j % cols].
func Broadcast(s *core.Stream, to, from *core.Matrix) error {
	dst, src := *to, *from
	if src.Rows > dst.Rows || src.Cols > dst.Cols {
		src = src.Sub(0, 0, min(src.Rows, dst.Rows), min(src.Cols, dst.Cols))
	}
	if dense(&dst) && src.Cols == 1 && dst.Rows%src.Rows == 0 {
		dst = flatten(dst)
	} else if src.Mem.Size() >= HugePeriod && dense(&dst) && dense(&src) && dst.Rows == src.Rows {
		dst, src = flatten(dst), flatten(src)
	}
	period := height(&src)
	var args remapArgs[broadcastMap]
	describeBroadcast(&args, &dst, &src)
	if cfg, ok := args.dst.stepRepeats(period); ok {
		return launch(s, broadcastRepeat, cfg, &args, moves(&dst.Mem, &src.Mem))
	}
	access := args.srcMap.pattern(period, period)
	if gainsFromSpans(&dst, &src, access) && repeatsAcross(&dst, src.Cols) {
		across := spansArgs[broadcastMap]{srcMap: args.srcMap}
		cfg := across.dst.describe(&dst, src.Cols)
		return launch(s, broadcastAcross, cfg, &across, moves(&dst.Mem, &src.Mem))
	}
	firstCols := intmath.RoundUp(intmath.CeilDiv(HugePeriod, height(&dst)), src.Cols)
	twoPasses := gainsFromTwoPasses(&dst, access) && dst.Cols >= minCopies*firstCols
	if dst.Mem.Size() > smallCopy && (!twoPasses || src.Mem.Size() >= uncachedPeriods*HugePeriod) {
		// Each repeat of src's columns is a matrix of a batch, and what is left of dst another broadcast.
		t := newColumnTiling(&dst, &src, access)
		t.matrices, t.dst.matrixStride = dst.Cols/src.Cols, src.Cols*pitch(&dst)
		if k := t.choose(liftColumns); k != nil {
			err := launchColumns(s, k, &t, args.srcMap.liftMap, moves(&dst.Mem, &src.Mem))
			if rest := dst.Sub(0, t.matrices*src.Cols, dst.Rows, dst.Cols%src.Cols); err == nil && !rest.Empty() {
				err = Broadcast(s, &rest, &src)
			}
			return err
		}
	}
	if twoPasses {
		return launchTwoPasses(s, dst, src, firstCols)
	}
	access.endsRead = src.Mem.Addr()+uint64(period) == dst.Mem.Addr() && pitch(&dst) == period+height(&dst) // as in Lift
	if period < vectorColumn {
		access.run = 1 // nearly every vector would reach past an end of src
	}
	if period >= HugePeriod && dst.Rows > src.Rows {
		return launch(s, broadcastKernels.long, args.dst.stepByPeriodOffset(period), &args, moves(&dst.Mem, &src.Mem))
	}
	if dst.Cols > src.Cols && src.Mem.Size() > cacheBytes {
		access.band = cacheBand(src.Cols)
	}
	if src.Cols == 1 || src.Cols == dst.Cols {
		return launchRemap(s, liftKernels, &dst, args.srcMap, access, moves(&dst.Mem, &src.Mem))
	}
	return launchRemap(s, broadcastKernels, &dst, args.srcMap, access, moves(&dst.Mem, &src.Mem))
}

// gainsFromSpans reports whether dst is large and has short misaligned runs from src, which repeat soon.
func gainsFromSpans(dst, src *core.Matrix, access accessPattern) bool {
	width := alignment(access.alignMask|int(dst.Mem.Addr())|pitch(dst)|height(dst), vectorBytes)
	return dst.Mem.Size() > smallCopy && width <= 2 && access.run < longRun && src.Cols*pitch(dst) <= maxPeriodBytes
}

// gainsFromTwoPasses reports whether dst is large and has short misaligned runs from src. Then it is faster to write its
// first columns and copy those, which makes the runs long.
func gainsFromTwoPasses(dst *core.Matrix, access accessPattern) bool {
	width := alignment(access.alignMask|int(dst.Mem.Addr())|pitch(dst), vectorBytes)
	return dst.Mem.Size() >= twoPassPeriods*HugePeriod && width <= 2 && access.run < longRun && (dst.Dense() || height(dst) >= longRun*width)
}

// launchTwoPasses fills the first cols columns of dst from src, and the rest from those.
func launchTwoPasses(s *core.Stream, dst, src core.Matrix, cols int) error {
	if _, err := broadcastKernels.long().On(s.Device()); err != nil {
		return err // the second kernel is loaded before any of dst is written
	}
	prefix, rest := dst.Sub(0, 0, dst.Rows, cols), dst.Sub(0, cols, dst.Rows, dst.Cols-cols)
	if err := Broadcast(s, &prefix, &src); err != nil {
		return err
	}
	if dst.Dense() {
		prefix, rest = flatten(prefix), flatten(rest)
	}
	var args remapArgs[broadcastMap]
	describeBroadcast(&args, &rest, &prefix)
	var cfg launchConfig
	if dst.Dense() {
		cfg = args.dst.stepByPeriodOffset(height(&prefix))
	} else {
		cfg = args.dst.stepAlong(longWork, warpThreads, lineBytes, lineBytes, cacheBand(cols))
	}
	return launch(s, broadcastKernels.long, cfg, &args, moves(&rest.Mem, &prefix.Mem))
}

// cacheBand returns the bytes in a band for which the cache holds that many columns of src.
func cacheBand(cols int) int { return max(cacheBytes/8/cols, 4*longRun) }
