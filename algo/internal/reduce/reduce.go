package reduce

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/core"
)

// The caller of each function here holds the stream and the memory, and has checked the shapes. dst is not empty.

// Columns sets dst to the result of each column of src.
func Columns[T any](s *core.Stream, dst, src core.Matrix, op operator.Op[T]) error {
	if s.Device().RunsGo() {
		return reduceOnCPU(s, &dst, &src, op, false)
	}
	j := job[uint64]{s, &dst, &src, op.Flip, op.AccumulatorSize, op.Commutative}
	return j.reduceColumns(reduceColumnsKernel(&op), reduceTileKernel(&op))
}

// Rows sets dst to the result of each row of src.
func Rows[T any](s *core.Stream, dst, src core.Matrix, op operator.Op[T]) error {
	switch {
	case src.Cols == 0:
		return Columns(s, dst, core.Matrix{Elem: src.Elem, Cols: src.Rows}, op)
	case s.Device().RunsGo():
		return reduceOnCPU(s, &dst, &src, op, true)
	}
	j := job[uint64]{s, &dst, &src, op.Flip, op.AccumulatorSize, op.Commutative}
	return j.reduceRows(reduceRowsKernel(&op), reduceTileKernel(&op))
}

// ArgMax sets index to the row of the first largest, or else smallest, number in each column of src, which has rows.
func ArgMax[T any](s *core.Stream, index, src *core.Matrix, smallest bool) error {
	arg := argArgs{keys.OrderOf[T](smallest), index.Elem == 8}
	if s.Device().RunsGo() {
		return argMaxOnCPU[T](s, index, src, arg)
	}
	j := job[argArgs]{s, index, src, arg, foundSize, true}
	return j.reduceColumns(argKernels[T](arg.order.IsFloat()))
}

// argKernels goes by a constant, so that a program has the kernels of only the sizes that it uses.
func argKernels[T any](isFloat bool) (columns, tile *abi.Kernel) {
	switch size := unsafe.Sizeof(*new(T)); {
	case size == 1:
		return launchArgColumnsUint8Uint32IntegerKernel, launchArgTileUint8Uint32IntegerKernel
	case size == 2 && isFloat:
		return launchArgColumnsUint16Uint32FloatKernel, launchArgTileUint16Uint32FloatKernel
	case size == 2:
		return launchArgColumnsUint16Uint32IntegerKernel, launchArgTileUint16Uint32IntegerKernel
	case size == 4 && isFloat:
		return launchArgColumnsUint32Uint32FloatKernel, launchArgTileUint32Uint32FloatKernel
	case size == 4:
		return launchArgColumnsUint32Uint32IntegerKernel, launchArgTileUint32Uint32IntegerKernel
	case isFloat:
		return launchArgColumnsUint64Uint64FloatKernel, launchArgTileUint64Uint64FloatKernel
	}
	return launchArgColumnsUint64Uint64IntegerKernel, launchArgTileUint64Uint64IntegerKernel
}
