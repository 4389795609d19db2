package gpu

import (
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
)

// MaxFillBytes is the size of the largest value that Fill takes.
const MaxFillBytes = maxFillBytes

var (
	fillVectors = newKernel("fill_16")
	fillAcross  = newKernel("fill_across")
	fillRepeat  = newKernel("fill_repeat")
)

// Fill sets every element of dst to value, which has dst.Elem bytes.
func Fill(s *core.Stream, dst *core.Matrix, value []byte) error {
	if dense(dst) {
		flat := flatten(*dst)
		dst = &flat
	}
	var args remapArgs[fillValue]
	args.dst.describe(dst)
	args.srcMap.size = newDivisor(dst.Elem)
	copy(elem.BytesOf(&args.srcMap.words), value)
	if cfg, ok := args.dst.stepRepeats(dst.Elem); ok {
		return launch(s, fillRepeat, cfg, &args, operands{dst: &dst.Mem})
	}
	if args.dst.alignment(alignment(dst.Elem, vectorBytes)) == vectorBytes {
		cfg := args.dst.stepWords(vectorBytes, accessPattern{band: args.dst.singleBand()})
		return launch(s, fillVectors, cfg, &args, operands{dst: &dst.Mem})
	}
	across := spansArgs[fillValue]{srcMap: args.srcMap}
	cfg := across.dst.describe(dst, 1)
	return launch(s, fillAcross, cfg, &across, operands{dst: &dst.Mem})
}
