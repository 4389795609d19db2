package gpu

import "github.com/purecuda/purecuda/internal/core"

// patternBytes agrees with ptx/fill.cu.
const patternBytes = 256

// MaxFillBytes is the size of the largest value that Fill takes.
const MaxFillBytes = patternBytes

var (
	fillKernels = &remapKernels{words: newWordKernels("fill")}
	fillRepeat  = newKernel("fill_repeat")
)

// fillMap is Value in ptx/fill.cu.
type fillMap struct {
	size  divisor
	value [patternBytes]byte
}

// Fill sets every element of dst to the first dst.Elem bytes of value.
func Fill(s *core.Stream, dst *core.Matrix, value *[MaxFillBytes]byte) error {
	if dst.Dense() {
		flat := flatten(*dst)
		dst = &flat
	}
	size := dst.Elem
	args := remap[fillMap]{newTarget(dst), fillMap{newDivisor(size), *value}}
	k := fillRepeat
	g, ok := args.dst.stepRepeats(size)
	if !ok {
		k, g = fillKernels.choose(&args.dst, texture{run: size, grain: size})
	}
	return launch(s, k, g, &args, writes(dst.Mem))
}
