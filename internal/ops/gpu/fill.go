package gpu

import (
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
)

// MaxFillBytes is the size of the largest value that Fill takes.
const MaxFillBytes = maxFillBytes

var (
	fillKernels = &remapKernels{words: newWordKernels("fill")}
	fillRepeat  = newKernel("fill_repeat")
)

// Fill sets every element of dst to the first dst.Elem bytes of value.
func Fill(s *core.Stream, dst *core.Matrix, value *[MaxFillBytes]byte) error {
	if dst.Dense() {
		flat := flatten(*dst)
		dst = &flat
	}
	size := dst.Elem
	args := remapArgs[fillValue]{newDstLayout(dst), fillValue{size: newDivisor(size)}}
	*(*[MaxFillBytes]byte)(elem.BytesOf(&args.srcMap.words)) = *value
	k := fillRepeat
	cfg, ok := args.dst.stepRepeats(size)
	if !ok {
		k, cfg = fillKernels.choose(&args.dst, accessPattern{run: size, alignMask: size})
	}
	return launch(s, k, cfg, &args, writes(dst.Mem))
}
