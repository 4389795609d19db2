// Package compact has the kernel, the launch planning and the Go code of algo.Compact.
//
// A warp reads its share of the flags, and lists the places of those that are set. Package lookback tells it how many
// elements all earlier warps keep. Its lanes then copy neighbouring words of dst, so what is dropped is never read:
//
//	keep  0 1 1 0 0 1 0 1
//	list  1 2 5 7
//	dst   [ earlier warps ][ src[1] src[2] src[5] src[7] ][ later warps ]
//
// In place, a block first copies what it keeps to shared memory. It writes once all earlier blocks have done so too.
package compact

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload

import (
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/lookback"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// A Job is one call. Dst and Src have Len elements of Size bytes, and are the same or disjoint.
type Job struct {
	Dst, Count, Src, Keep core.Window
	Len, Size             int
}

func (j *Job) inPlace() bool { return j.Dst.Addr() == j.Src.Addr() }

// Enqueue copies the elements whose flags are set to the front of Dst, and stores their number.
func Enqueue(s *core.Stream, j *Job) error {
	switch {
	case j.Len == 0:
		return core.Zero(s, j.Count)
	case s.Device().RunsGo():
		return enqueueOnCPU(s, j)
	}
	return enqueueTiles(s, j, chooseTiling(j, s.Device().Properties().Multiprocessors))
}

// A tiling is the work of a block.
type tiling struct {
	Threads int
	PerWarp int // elements
	Bytes   int // the most that one launch moves of each
}

func chooseTiling(j *Job, multiprocessors int) tiling {
	t := tiling{Threads: tuning.CompactThreads, Bytes: tuning.CompactWarpBytes}
	if j.inPlace() {
		t = tiling{Threads: tuning.CompactInPlaceThreads, Bytes: tuning.CompactInPlaceBytes}
	}
	size := max(j.Size, 1)
	bytes := min(max(j.Len*size/(multiprocessors*t.Threads/warp.Size), tuning.CompactMinWarpBytes), t.Bytes)
	if t.PerWarp = min(max(bytes/size, 1), maxPerWarp); t.PerWarp > 32 {
		t.PerWarp &^= 31
	}
	return t
}

const vectorBytes = int(unsafe.Sizeof(vector{}))

// kernelFor returns the kernel for words of that many bytes.
func kernelFor(word int) *abi.Kernel {
	return [...]*abi.Kernel{
		compactTilesUint8Kernel, compactTilesUint16Kernel, compactTilesUint32Kernel, compactTilesUint64Kernel, compactTilesVectorKernel,
	}[bits.TrailingZeros(uint(word))]
}

func enqueueTiles(s *core.Stream, j *Job, t tiling) error {
	warps := t.Threads / warp.Size
	word := 1 << bits.TrailingZeros64(j.Dst.Addr()|j.Src.Addr()|uint64(j.Size|vectorBytes))
	p := params{
		Len: j.Len, Stride: j.Size / word, Tiles: uint32(intmath.CeilDiv(j.Len, warps*t.PerWarp)), PerWarp: uint32(t.PerWarp),
		ListVectors: uint32(intmath.CeilDiv(2*int(listIndex(uint32(t.PerWarp))), vectorBytes)), InPlace: j.inPlace(),
	}
	if p.WarpVectors = p.ListVectors; p.InPlace {
		p.WarpVectors += uint32(intmath.CeilDiv(t.PerWarp*min(j.Size, t.Bytes), vectorBytes))
	}
	state, err := launch.NewScratch(s, lookback.StateBytes(int(p.Tiles), 8))
	if err != nil {
		return err
	}
	defer state.Release()

	// An element that is too large for a warp takes a launch for each part of it.
	for offset := 0; offset < max(j.Size, 1); offset += t.Bytes {
		p.Words = uint32(min(j.Size-offset, t.Bytes) / word)
		p.Reciprocal = uint32(intmath.CeilDiv(1<<31, max(int(p.Words), 1)))
		if p.Tag, err = state.NextTag(s); err != nil {
			return err
		}
		var a launch.Args
		a.Begin(kernelFor(word), s)
		a.Write(j.Dst.Sub(offset, j.Dst.Size()-offset))
		a.Read(j.Src.Sub(offset, j.Src.Size()-offset))
		a.Read(j.Keep)
		a.Write(j.Count)
		a.Write(state.Mem)
		launch.Value(&a, p)
		if err := a.RunBlocks(int(p.Tiles), t.Threads, warps*int(p.WarpVectors)*vectorBytes); err != nil {
			return err
		}
	}
	return nil
}
