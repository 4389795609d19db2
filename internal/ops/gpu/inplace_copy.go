package gpu

import (
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/inplace"
)

var copyPiecesKernel = newKernel("inplace_copy")

// These are as in ptx/inplace_copy.cu.
const (
	piecesPerLaunch = 72
	pieceWarps      = 8
	pieceStretch    = 2048
)

// pieceArgs is Piece in ptx/inplace_copy.cu.
type pieceArgs struct{ dst, src, dstStride, srcStride, bytes, cols uint64 }

// piecesArgs is Pieces in ptx/inplace_copy.cu.
type piecesArgs struct {
	blocks, stretches divisor
	piece             [piecesPerLaunch]pieceArgs
}

func (j inPlaceRun) copyPieces(s *core.Stream, moves []inplace.Move) error {
	for batch := range slices.Chunk(moves, piecesPerLaunch) {
		var args piecesArgs
		bytes, cols := 0, 0
		for k, move := range batch {
			dst, src := j.open(move.Dst), j.open(move.Src)
			args.piece[k] = pieceArgs{dst.Mem.Addr(), src.Mem.Addr(), uint64(pitch(&dst)), uint64(pitch(&src)), uint64(height(&dst)), uint64(dst.Cols)}
			bytes, cols = max(bytes, height(&dst)), max(cols, dst.Cols)
		}
		stretches := intmath.CeilDiv(bytes+sectorBytes-1, pieceStretch)
		blocks := intmath.CeilDiv(stretches*cols, pieceWarps)
		args.blocks, args.stretches = newDivisor(blocks), newDivisor(stretches)
		g := grid{blocks: blocks * len(batch), threads: 32 * pieceWarps}
		if err := launch(s, copyPiecesKernel, g, &args, writes(j.matrix), writes(j.scratch)); err != nil {
			return err
		}
	}
	return nil
}
