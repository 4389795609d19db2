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

// wordStroke is wordSteps in ptx/target.cuh.
func wordStroke(width int) stroke { return stroke{width, [...]int{16, 16, 12, 4, 4}[log2(width)]} }

// These agree with copy_within and remap_packed in ptx/runs.cuh.
var longStroke, packedStroke = stroke{vectorBytes, 4}, stroke{vectorBytes, 2}

// remapKernels are the kernels of one map. Only those for words are never nil.
type remapKernels struct {
	words              wordKernels
	packed, runs, long kernel
}

// newRemapKernels returns all the kernels that a map can have.
func newRemapKernels(family string) *remapKernels {
	return &remapKernels{newWordKernels(family), newKernel(family + "_packed"), newKernel(family + "_runs"), newKernel(family + "_long")}
}

// source is Source in ptx/remap.cuh, which every map starts with.
type source struct{ base, stride, length uint64 }

func newSource(src *core.Matrix) source {
	return source{src.Mem.Addr(), uint64(pitch(src)), uint64(height(src))}
}

// A texture is what the choice of a kernel needs to know of a map.
type texture struct {
	run       int  // the usual number of bytes that are contiguous in both dst and src
	grain     int  // the bitwise or of the numbers that the starts and ends of runs are sums of
	stride    int  // the largest in src
	scattered bool // whether a list picks the runs
	band      int  // the bytes of all columns of dst to write before more of any, so that src is read from cache; or 0
}

// texture returns the texture of a map from s whose runs are about that long, and start and end at multiples of grain.
func (s source) texture(run, grain int) texture {
	return texture{run: run, grain: grain | int(s.base|s.stride), stride: int(s.stride)}
}

// remap is Remap in ptx/remap.cuh.
type remap[M any] struct {
	dst target
	m   M
}

// launchRemap fills dst from the map m.
func launchRemap[M any](s *core.Stream, kernels *remapKernels, dst *core.Matrix, m M, x texture, uses ...core.Use) error {
	args := remap[M]{newTarget(dst), m}
	k, g := kernels.choose(&args.dst, x)
	return launch(s, k, g, &args, uses...)
}

// choose picks a kernel, and lays its threads over t.
func (k *remapKernels) choose(t *target, x texture) (kernel, grid) {
	width := t.alignment(alignment(x.grain|int(t.length), vectorBytes))
	if x.band == 0 {
		x.band = 2 * (int(t.length) + lineBytes)
	}
	if kernel, g := k.chooseVectors(t, x, width); kernel != nil {
		return kernel, g
	}
	g := t.stepWords(width, x)
	t.wide |= flag(x.stride >= Index64From)
	return k.words[log2(width)], g
}

// chooseVectors is choose among the kernels that realign vectors. It returns nil if words of that width do better.
func (k *remapKernels) chooseVectors(t *target, x texture, width int) (kernel, grid) {
	length := int(t.length)
	var narrow kernel
	var g grid
	switch {
	case k.long != nil && width < vectorBytes && x.run >= longRun*width:
		return k.long, t.stepAlong(longStroke, warpThreads, lineBytes, lineBytes, x.band)
	case (width == 4 || width == 8) && length >= packedColumn:
		narrow, g = k.packed, t.stepAlong(packedStroke, warpThreads, sectorBytes, sectorBytes, x.band)
	case width <= 2 && x.run >= vectorRun*width && length >= vectorColumn:
		s := stroke{vectorBytes, min(runSteps>>flag(x.scattered), intmath.CeilDiv(min(length, x.band), lineBytes))}
		narrow, g = k.runs, t.stepAlong(s, targetThreads, sectorBytes, sectorBytes, x.band)
	}
	if t.wide != 0 || x.stride >= Index64From {
		return nil, g
	}
	return narrow, g
}
