package reduce

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// maxStagedSize is that of the largest element that goes through shared memory. Larger ones fill whole sectors by themselves.
const maxStagedSize = vectorBytes

// A linear is a number that grows with the results of a block.
type linear struct{ first, each uint32 }

func (l linear) of(results uint32) uint32 { return l.first + (results-1)*l.each }

type tileArgs struct {
	staging
	results, blockBytes int // in all; and from one block's first element to the next's
	blockResults        uint32
	runs, runBytes      linear
	// In shared memory, the first elements of two results are resultStep bytes apart, and the n of one elementStep.
	n, resultStep, elementStep uint32
}

//purecuda:kernel operators block=256 shared=sh unchecked oneentry
func reduceTile[T, A any, O operator.Of[T, A]](t gpu.Thread, sh *tile, op O, dst *byte, src gpu.Matrix[T], args tileArgs) {
	if unsafe.Sizeof(*new(T)) <= maxStagedSize {
		foldTile[T, A](t, sh, byOperator[T, A, O]{op}, dst, src, args)
	}
}

func foldTile[T, A any, R reducer[T, A]](t gpu.Thread, sh *tile, r R, dst *byte, src gpu.Matrix[T], args tileArgs) {
	block := t.BlockIndex().X
	first := block * int(args.blockResults)
	results := uint32(min(args.results-first, int(args.blockResults)))
	x := stage(t, sh, intrinsic.Cast[byte](src.Ptr(0, 0)), block*args.blockBytes, args.runs.of(results), args.runBytes.of(results), args.staging)
	for i := uint32(t.ThreadIndex().X); i < results; i += threads {
		intrinsic.KeepRolled()
		r.store(dst, first+int(i), foldRun[T, A](r, intrinsic.Advance(x, int(i*args.resultStep)), args.n, int(args.elementStep)))
	}
}
