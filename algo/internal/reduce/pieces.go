package reduce

import (
	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A unit is a column or a band of rows. If it is cut into pieces, each block writes its results to scratch memory
// and counts itself in its group. The last of a group combines the group's, and goes on as a piece of the next level:
//
//	level 0   0 1 2 3   4 5 6 7   8 9     ten blocks, in groups of four
//	level 1      0         1       2      the last of each group
//	level 2                0              writes dst
type pieces struct {
	count, group       uint32
	partials, counters uint32 // of a unit, over all levels
}

// newPieces cuts each unit into that many, in blocks where lanes threads share each of rows results.
func newPieces(count, rows, lanes int) pieces {
	p := pieces{count: uint32(count), group: uint32(tuning.Reduce.FanIn * lanes)}
	for count > 1 {
		p.partials += uint32(count * rows)
		count = intmath.CeilDiv(count, int(p.group))
		p.counters += uint32(count)
	}
	return p
}

// run gives a the last two arguments, which are the scratch memory of that many units, and launches it.
func (p pieces) run(s *core.Stream, a *launch.Args, k *abi.Kernel, units, accumulatorSize int) error {
	const counterBytes, align = 4, 256
	counters := intmath.RoundUp(units*int(p.counters)*counterBytes, align)
	partials := units * int(p.partials) * accumulatorSize
	sc, err := launch.NewScratch(s, counters+partials)
	if err != nil {
		return err
	}
	defer sc.Release()
	mayPanic := len(k.Spec.Sites) > 0
	if err := sc.ZeroCounters(s, counters, !mayPanic); err != nil {
		return err
	}
	a.Write(sc.Mem.Sub(0, counters))
	a.Write(sc.Mem.Sub(counters, partials))
	return a.Run(units*int(p.count), 0)
}

// A place says which result of a unit a thread works on, and which of the threads that share it this is.
type place struct {
	unit, piece uint32
	row, rows   uint32
	lane, lanes uint32
	active      bool // the result exists
}

// finish combines acc over the lanes, by foldLanes, and then over the pieces. It reports whether the thread has a result.
func finish[T, A any, R reducer[T, A]](t gpu.Thread, r R, isLast *bool, acc *partial[A], at place, p pieces, counters *uint32, partials *A, foldLanes func()) bool {
	counters = intrinsic.Advance(counters, int(at.unit)*int(p.counters))
	partials = intrinsic.Advance(partials, int(at.unit)*int(p.partials)+int(at.row))
	piece, count, leads := at.piece, p.count, at.active && at.lane == 0
	for {
		foldLanes()
		if count == 1 {
			return leads
		}
		if leads {
			*intrinsic.Advance(partials, int(piece*at.rows)) = acc.value
		}
		group := divide(piece, p.group)
		first := group * p.group
		n := min(count-first, p.group)
		if !arrivesLast(t, isLast, intrinsic.Advance(counters, int(group)), n) {
			return false
		}
		*acc = emptyPartial[T](r)
		if mine := shareOf(r.Commutative(), n, at.lane, at.lanes, 1); at.active {
			for i := mine.start; i < mine.end; i += mine.step {
				add[T](r, acc, *intrinsic.Advance(partials, int((first+i)*at.rows)))
			}
		}
		partials = intrinsic.Advance(partials, int(count*at.rows))
		piece, count = group, divide(count+p.group-1, p.group)
		counters = intrinsic.Advance(counters, int(count))
	}
}

// arrivesLast counts the block as one of n. The last sees what the others have written, and leaves the counter at zero.
func arrivesLast(t gpu.Thread, isLast *bool, counter *uint32, n uint32) bool {
	t.Sync()
	if t.ThreadIndex().X == 0 {
		intrinsic.Fence()
		last := gpu.FetchAdd(counter, 1) == n-1
		if *isLast = last; last {
			intrinsic.Fence()
			*counter = 0
		}
	}
	t.Sync()
	return *isLast
}
