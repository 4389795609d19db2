// Package scan has the kernel, the launch planning and the Go code of algo.Scan and algo.ScanExclusive.
//
// One kernel takes every shape. It counts the elements down each column in turn and cuts them into tiles, without regard
// to where columns end, so short columns fill a block as well as a long one does. A thread scans a run of adjacent elements:
//
//	columns  |a a a a a|b b b b b|c c c c c|d d d d d|e e e e
//	runs     [ t0  ][ t1  ][ t2  ][ t3  ][ t0  ][ t1  ][ t2  ]
//	tiles    [          block 0         ][       block 1
//
// A block copies its tile to shared memory, and each thread combines its run from the last start of a column on.
// Package lookback turns those totals into what precedes each run. The threads then go through their runs again,
// and the block copies the tile out. So global memory is read once and written once.
package scan

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload

import (
	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/lookback"
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// Enqueue scans each column of src into dst. They have one shape, are not empty, and are the same or disjoint.
func Enqueue[T any](s *core.Stream, dst, src *core.Matrix, op *operator.Op[T], exclusive bool) error {
	if s.Device().RunsGo() {
		return enqueueOnCPU(s, dst, src, op, exclusive)
	}
	return enqueueTiles(s, dst, src, op, exclusive, chooseTiling(src, s.Device().Properties().Multiprocessors))
}

// A tiling is the work of a block.
type tiling struct {
	Threads int
	Groups  int // for each thread; odd, so that the lanes of a warp start in different banks of shared memory
}

func chooseTiling(src *core.Matrix, multiprocessors int) tiling {
	if src.Elem > maxStagedSize {
		return tiling{Threads: tuning.ScanUnstagedThreads, Groups: tuning.ScanMinRun}
	}
	share := src.Rows * src.Cols * src.Elem / multiprocessors
	threads, bytes := tuning.ScanTile(src.Elem, share)
	for threads > warp.Size && threads*tuning.ScanMinRun*src.Elem > bytes {
		threads /= 2
	}
	bytes = min(max(share, tuning.ScanMinTileBytes), bytes)
	group := int(groupLen(uint32(src.Elem)))
	return tiling{threads, max((bytes/(threads*group*src.Elem)-1)|1, intmath.CeilDiv(tuning.ScanMinRun, group)|1)}
}

func enqueueTiles[T any](s *core.Stream, dst, src *core.Matrix, op *operator.Op[T], exclusive bool, t tiling) error {
	p, sharedBytes := plan(src, t)
	state, err := launch.NewScratch(s, lookback.StateBytes(int(p.Tiles), op.AccumulatorSize))
	if err != nil {
		return err
	}
	defer state.Release()
	if p.Tag, err = state.NextTag(s); err != nil {
		return err
	}
	p.Exclusive = exclusive

	var a launch.Args
	a.Begin(scanTilesKernel(op), s)
	launch.Value(&a, op.Flip)
	a.WriteMatrix(dst)
	a.ReadMatrix(src)
	a.Write(state.Mem)
	launch.Value(&a, p)
	return a.RunBlocks(int(p.Tiles), t.Threads, sharedBytes)
}

func plan(src *core.Matrix, t tiling) (p params, sharedBytes int) {
	group := groupLen(uint32(src.Elem))
	p = params{
		Run: uint32(t.Groups) * group, Period: uint32(min(src.Rows, maxPeriod)),
	}
	tileLen := t.Threads * int(p.Run)
	p.Tiles, p.GroupStep = uint32(intmath.CeilDiv(src.Rows*src.Cols, tileLen)), group%p.Period
	for bit := uint32(0); bit < group; bit += p.Period {
		p.Starts |= 1 << bit
	}
	if src.Elem <= maxStagedSize {
		sharedBytes = tileLen*src.Elem + t.Threads/warp.Size*spareVectors*vectorBytes
	}
	return p, sharedBytes
}
