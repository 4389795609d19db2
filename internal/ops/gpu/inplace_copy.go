package gpu

import (
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/inplace"
)

var copyListKernel = newKernel("inplace_copy")

// launchCopies makes the copies of one step, many to a launch.
func (run inPlaceRun) launchCopies(s *core.Stream, moves []inplace.Move) error {
	for batch := range slices.Chunk(moves, copiesPerLaunch) {
		var args copyListArgs
		bytes, cols := 0, 0
		for k, move := range batch {
			dst, src := run.matrixAt(move.Dst), run.matrixAt(move.Src)
			args.copies[k] = matrixCopy{dst.Mem.Addr(), src.Mem.Addr(), uint64(pitch(&dst)), uint64(pitch(&src)), int64(height(&dst)), uint64(dst.Cols)}
			bytes, cols = max(bytes, height(&dst)), max(cols, dst.Cols)
		}
		chunks := intmath.CeilDiv(bytes+sectorBytes-1, copyChunkBytes)
		blocks := intmath.CeilDiv(chunks*cols, copyWarps)
		args.blocks, args.chunks = newDivisor(blocks), newDivisor(chunks)
		cfg := launchConfig{blocks: blocks * len(batch), threads: warpThreads * copyWarps}
		if err := launch(s, copyListKernel, cfg, &args, operands{dst: &run.matrix, scratch: &run.scratch}); err != nil {
			return err
		}
	}
	return nil
}
