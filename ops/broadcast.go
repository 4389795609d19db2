package ops

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/cpuops"
	"github.com/purecuda/purecuda/internal/errs"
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
	return broadcast(s, pair{m.Sub(height, 0, m.Rows-height, m.Cols), m.Sub(0, 0, height, m.Cols)})
}

type broadcastJob struct{ pair }

func (j broadcastJob) inGo(mem [][]byte) { cpuops.Broadcast(j.goMatrices(mem)) }

var (
	broadcastKernels = newRemapKernels("broadcast").withLong("broadcast")
	broadcastRepeat  = newKernel("broadcast_repeat")
)

// broadcastMap is Broadcast in ptx/broadcast.cu.
type broadcastMap struct {
	source
	period, cols divisor
}

func (j broadcastJob) launch(s *core.Stream) error {
	dst, src := j.dst, j.src.Sub(0, 0, min(j.src.Rows, j.dst.Rows), min(j.src.Cols, j.dst.Cols))
	if dst.Dense() && src.Cols == 1 && dst.Rows%src.Rows == 0 {
		dst = flatten(dst)
	}
	period := height(&src)
	args := remap[broadcastMap]{newTarget(&dst), broadcastMap{newSource(&src), newDivisor(period), newDivisor(src.Cols)}}
	if g, ok := args.dst.stepRepeats(period); ok {
		return launch(s, broadcastRepeat, g, &args, writes(dst.Mem), reads(src.Mem))
	}
	if period > cacheBytes && dst.Rows > src.Rows {
		return launchRepeatsAbreast(s, dst, src)
	}
	return launchBroadcast(s, &dst, &src)
}

func launchBroadcast(s *core.Stream, dst, src *core.Matrix) error {
	period := height(src)
	m := broadcastMap{newSource(src), newDivisor(period), newDivisor(src.Cols)}
	x := m.texture(period, period)
	if dst.Cols > src.Cols {
		x.band = max(cacheBytes/8/src.Cols, longRun)
	}
	return launchRemap(s, broadcastKernels, dst, m, x, writes(dst.Mem), reads(src.Mem))
}

// launchRepeatsAbreast takes the repeats in each column of dst as the columns of a matrix,
// so that they are written band by band, and a src that no cache holds is still read only once.
func launchRepeatsAbreast(s *core.Stream, dst, src core.Matrix) error {
	whole := dst.Rows / src.Rows
	for j := range dst.Cols {
		repeats, column := dst.Sub(0, j, whole*src.Rows, 1), src.Sub(0, j%src.Cols, src.Rows, 1)
		repeats.Rows, repeats.Cols, repeats.Stride = src.Rows, whole, src.Rows
		if err := launchBroadcast(s, &repeats, &column); err != nil {
			return err
		}
	}
	rest := dst.Sub(whole*src.Rows, 0, dst.Rows%src.Rows, dst.Cols)
	return run(s, broadcastJob{pair{rest, src}}, writes(rest.Mem))
}

// stepRepeats lays threads over t that each store one vector many times, if its columns repeat often enough.
func (t *target) stepRepeats(period int) (grid, bool) {
	for _, cut := range [...]int{lineBytes, sectorBytes} {
		step := period * (cut / alignment(period, cut))
		if int(t.length) >= max(step*repeatSteps/2, vectorColumn) {
			return t.stepAlong(stroke{vectorBytes, repeatSteps}, targetThreads, step, cut, 2*int(t.length)), true
		}
	}
	return grid{}, false
}
