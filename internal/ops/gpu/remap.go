package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// wordKernels are the kernels of one family for words of 1, 2, 4, 8 and 16 bytes.
type wordKernels [5]kernel

func newWordKernels(family string) wordKernels {
	var k wordKernels
	for i, width := range [...]string{"1", "2", "4", "8", "16"} {
		k[i] = newKernel(family + "_" + width)
	}
	return k
}

// wordWork returns the work of a thread in the kernels for words of that width.
func wordWork(width int) threadWork {
	return threadWork{width, [...]int{wordSteps1, wordSteps2, wordSteps4, wordSteps8, wordSteps16}[log2(width)]}
}

// The work of a thread in the long and the packed kernels.
var longWork, packedWork = threadWork{vectorBytes, longSteps}, threadWork{vectorBytes, packedSteps}

// remapKernels are the kernels of one map; see ptx/remap.cuh and ptx/runs.cuh. Any may be nil but those for words of 1, 4 and 16 bytes.
type remapKernels struct {
	words              wordKernels
	packed, runs, long kernel
}

// newRemapKernels returns all the kernels that a map can have, but the one for runs.
func newRemapKernels(family string) *remapKernels {
	return &remapKernels{words: newWordKernels(family), packed: newKernel(family + "_packed"), long: newKernel(family + "_long")}
}

// newSource returns what every map starts with.
func newSource(src *core.Matrix) source {
	return source{src.Mem.Addr(), uint64(pitch(src)), uint64(height(src))}
}

// An accessPattern is what the choice of a kernel needs to know of a map.
type accessPattern struct {
	run       int  // the usual number of bytes that are contiguous in both dst and src
	alignMask int  // of the starts and ends of runs
	stride    int  // the largest step through src
	scattered bool // whether a list picks the runs
	near      bool // whether they are in columns that a multiprocessor's cache holds much of
	endsRead  bool // whether the sectors that dst shares with its gaps are read as a part of src
	ordered   bool // whether neighbouring threads pick from one part of src
	band      int  // the bytes in a band of one column, so that src is read from cache; 0 for a single band
}

// pattern returns the access pattern of a map from s whose runs are about that long, and whose ends have that alignment mask.
func (s source) pattern(run, alignMask int) accessPattern {
	return accessPattern{run: run, alignMask: alignMask | int(s.base|s.stride), stride: int(s.stride)}
}

// launchRemap fills dst from the map m.
func launchRemap[M any](s *core.Stream, kernels *remapKernels, dst *core.Matrix, m M, access accessPattern, mem operands) error {
	var args remapArgs[M]
	args.dst.describe(dst)
	args.srcMap = m
	args.dst.prefetchEnds &^= flag(access.endsRead)
	k, cfg := kernels.choose(&args.dst, access)
	return launch(s, k, cfg, &args, mem)
}

// choose picks a kernel, and lays its threads over l.
func (k *remapKernels) choose(l *dstLayout, access accessPattern) (kernel, launchConfig) {
	width := l.alignment(alignment(access.alignMask|int(l.length), vectorBytes))
	if access.band == 0 {
		access.band = l.singleBand()
	}
	if kernel, cfg := k.chooseVectors(l, access, width); kernel != nil {
		return kernel, cfg
	}
	if k.words[log2(width)] == nil {
		width /= 2
	}
	cfg := l.stepWords(width, access)
	l.index64 |= flag(access.stride >= Index64From)
	return k.words[log2(width)], cfg
}

// chooseVectors is choose among the kernels that realign vectors. It returns nil if words of that width do better.
func (k *remapKernels) chooseVectors(l *dstLayout, access accessPattern, width int) (kernel, launchConfig) {
	length, least := int(l.length), vectorColumn
	if access.scattered && access.run >= vectorBytes {
		least = scatteredColumn + sectorBytes*int(l.prefetchEnds)
	}
	var index32Kernel kernel
	var cfg launchConfig
	switch {
	case k.long != nil && width < vectorBytes && access.run >= longRun*width:
		return k.long, l.stepAlong(longWork, warpThreads, lineBytes, lineBytes, access.band)
	case (width == 4 || width == 8) && length >= packedColumn:
		index32Kernel, cfg = k.packed, l.stepAlong(packedWork, warpThreads, sectorBytes, sectorBytes, access.band)
	case width <= 2 && access.run >= vectorRun*width && length >= least:
		work := threadWork{vectorBytes, min(runSteps>>flag(access.scattered), intmath.CeilDiv(min(length, access.band), lineBytes))}
		index32Kernel, cfg = k.runs, l.stepAlong(work, remapThreads, sectorBytes, sectorBytes, access.band)
	}
	switch {
	case l.index64 == 0 && access.stride < Index64From:
		return index32Kernel, cfg
	case index32Kernel != nil && width == 1: // only the long kernel has 64-bit indices
		return k.long, l.stepAlong(longWork, warpThreads, lineBytes, lineBytes, access.band)
	}
	return nil, cfg
}
