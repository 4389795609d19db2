package ops

import "github.com/purecuda/purecuda/internal/core"

// wordKernels are the kernels of one family for words of 1, 2, 4, 8 and 16 bytes.
type wordKernels [5]kernel

func newWordKernels(family string) wordKernels {
	var k wordKernels
	for i, width := range [...]string{"1", "2", "4", "8", "16"} {
		k[i] = newKernel(family + "_" + width)
	}
	return k
}

// wordStroke is wordSteps in ptx/vector.cuh.
func wordStroke(width int) stroke { return stroke{width, [...]int{16, 16, 8, 8, 4}[log2(width)]} }

// longStroke agrees with copy_long in ptx/runs.cuh.
var longStroke = stroke{vectorBytes, 4}

// remapKernels are what ptx/remap.cuh makes of a map. A map whose runs are elements has no long kernel.
type remapKernels struct {
	words      wordKernels
	runs, long kernel
}

func newRemapKernels(family string) *remapKernels {
	return &remapKernels{words: newWordKernels(family), runs: newKernel(family + "_runs")}
}

func (k *remapKernels) withLong(family string) *remapKernels {
	k.long = newKernel(family + "_long")
	return k
}

// source is Source in ptx/remap.cuh, which every map starts with.
type source struct{ base, stride, length uint64 }

func newSource(src *core.Matrix) source {
	return source{src.Mem.Addr(), uint64(pitch(src)), uint64(height(src))}
}

// A texture is what the choice of a kernel needs to know of a map.
type texture struct {
	run    int // the usual number of bytes that are contiguous in both dst and src
	grain  int // the bitwise or of the numbers that the starts and ends of runs are sums of
	stride int // the largest in src
	band   int // the bytes of all columns of dst to write before more of any, so that src is read from cache; or 0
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
	g := t.stepWords(width, x.band)
	t.wide |= flag(x.stride >= wideFrom)
	return k.words[log2(width)], g
}

// chooseVectors is choose among the kernels that realign vectors. It returns nil if words of that width do better.
func (k *remapKernels) chooseVectors(t *target, x texture, width int) (kernel, grid) {
	switch {
	case k.long != nil && width <= longWord && x.run >= longRun:
		return k.long, t.stepAlong(longStroke, warpThreads, warpThreads*vectorBytes, lineBytes, x.band)
	case k.runs != nil && width <= narrowWord && x.run >= vectorRun && int(t.length) >= vectorColumn && x.stride < wideFrom:
		if g := t.stepAlong(stroke{vectorBytes, runSteps}, targetThreads, sectorBytes, sectorBytes, x.band); t.wide == 0 {
			return k.runs, g
		}
	}
	return nil, grid{}
}

// stepWords lays threads that write words of that width over t.
func (t *target) stepWords(width, band int) grid {
	s := wordStroke(width)
	// Stepping across consults the map of rows only once, but cannot line a warp's stores up with memory.
	short := min(int(t.length), band) <= acrossWords*width
	if int(t.cols) >= s.steps && (short || t.alignment(lineBytes) == lineBytes && int(t.cols) >= 4*s.steps) {
		return t.stepAcross(s, band)
	}
	cut := min(lineBytes, warpThreads*width)
	return t.stepAlong(s, targetThreads, cut, cut, band)
}
