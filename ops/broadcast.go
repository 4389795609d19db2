package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/views"
)

// Broadcast repeats src down and across dst: dst[i,j] = src[i % rows, j % cols].
func Broadcast[T any](s *driver.Stream, dst, src views.View[T]) error {
	return errs.In("ops.Broadcast", broadcast((*core.Stream)(s), pairOf(dst, src)))
}

// Lift repeats the first height rows of m down the rest, in place: m[i,j] = m[i % height, j].
// Pass a chunk to leave later rows alone.
func Lift[T any](s *driver.Stream, m views.View[T], height int) error {
	return errs.In("ops.Lift", lift((*core.Stream)(s), matrixOf(m), height))
}

func broadcast(s *core.Stream, p pair) error {
	if err := p.usable(s); err != nil {
		return err
	}
	if min(p.src.Rows, p.src.Cols) == 0 && min(p.dst.Rows, p.dst.Cols) > 0 {
		return badShape("src is %s, which has nothing to fill a %s dst with", shapeOf(p.src), shapeOf(p.dst))
	}
	return runPair(s, broadcastJob{p}, &p)
}

func lift(s *core.Stream, m core.Matrix, height int) error {
	if err := core.Check(s, core.Use{Name: "m", Mem: m.Mem, Access: core.Write}); err != nil {
		return err
	}
	if m.Rows == 0 && height >= 0 {
		return nil
	}
	if height < 1 || height > m.Rows {
		return badShape("height is %d, want 1 to the %d rows of m", height, m.Rows)
	}
	j := broadcastJob{pair{m.Sub(height, 0, m.Rows-height, m.Cols), m.Sub(0, 0, height, m.Cols)}}
	return run(s, j, writes(j.dst.Mem), reads(j.src.Mem))
}

type broadcastJob struct{ pair }

func (j broadcastJob) inGo(mem [][]byte) { cpu.Broadcast(j.goMatrices(mem)) }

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

func (j broadcastJob) launch(s *core.Stream) error {
	dst, src := j.dst, j.src.Sub(0, 0, min(j.src.Rows, j.dst.Rows), min(j.src.Cols, j.dst.Cols))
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
		if cols := roundUp(ceilDiv(hugePeriod, height(&dst)), src.Cols); dst.Cols >= leastCopies*cols {
			return launchSeeded(s, dst, src, cols)
		}
	}
	if period < vectorColumn {
		x.run = 1 // nearly every vector would reach past an end of src
	}
	if period >= hugePeriod && dst.Rows > src.Rows {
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
	return dst.Mem.Size() >= seededPeriods*hugePeriod && width <= 2 && x.run < longRun && (dst.Dense() || height(dst) >= longRun*width)
}

// launchSeeded fills the first cols columns of dst from src, and the rest from those.
func launchSeeded(s *core.Stream, dst, src core.Matrix, cols int) error {
	if _, err := broadcastKernels.long().On(s.Device()); err != nil {
		return err // before any of dst is written
	}
	seed, rest := dst.Sub(0, 0, dst.Rows, cols), dst.Sub(0, cols, dst.Rows, dst.Cols-cols)
	if err := (broadcastJob{pair{seed, src}}).launch(s); err != nil {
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

// stepPhases lays the threads of a long kernel over t so that a piece of the period goes to all its places
// before the next piece does. Then a src that no cache holds is still read only once.
func (t *target) stepPhases(period int) grid {
	const lanes = targetThreads // no block has spare threads
	piece := lanes * longStroke.steps * vectorBytes
	bands := ceilDiv(period, piece)
	t.mask, t.step, t.upperCols = lineBytes-1, lanes*vectorBytes, 1
	t.middleBytes, t.bandBytes = uint64(bands*piece), uint64(piece)
	return t.count(longStroke, lanes, ceilDiv(int(t.length)+lineBytes, bands*piece), int(t.cols), bands)
}

// stepRepeats lays threads over t that each store one vector many times, if its columns repeat often enough.
func (t *target) stepRepeats(period int) (grid, bool) {
	for _, cut := range [...]int{lineBytes, sectorBytes} {
		step := period * (cut / alignment(period, cut))
		if int(t.length) >= max(step*leastRepeats, vectorColumn) {
			return t.stepAlong(stroke{vectorBytes, repeatSteps}, warpThreads, step, cut, 2*int(t.length)), true
		}
	}
	return grid{}, false
}
