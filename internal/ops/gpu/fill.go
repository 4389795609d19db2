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

// Fill sets every element of dst to value, which has dst.Elem bytes.
func Fill(s *core.Stream, dst *core.Matrix, value []byte) error {
	if dense(dst) {
		flat := flatten(*dst)
		dst = &flat
	}
	size := dst.Elem
	var args remapArgs[fillValue]
	args.dst.describe(dst)
	args.srcMap.size = newDivisor(size)
	copy(elem.BytesOf(&args.srcMap.words), value)
	k := fillRepeat
	cfg, ok := args.dst.stepRepeats(size)
	if !ok {
		k, cfg = fillKernels.choose(&args.dst, accessPattern{run: size, alignMask: size})
	}
	return launch(s, k, cfg, &args, operands{dst: &dst.Mem})
}
