package reduce

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// On the CPU, the tasks depend only on the shape, so a result is the same on any number of cores.

// runOnCPU enqueues f, which gets the bytes of dst and the elements of src.
func runOnCPU[T any](s *core.Stream, dst, src *core.Matrix, f func(dst []byte, src gpu.Matrix[T]) error) error {
	rows, cols, stride := src.Rows, src.Cols, src.Stride
	return core.RunGoKernel(s, func(mem [][]byte) error {
		return f(mem[0], gpu.NewMatrix(elem.Slice[T](mem[1]), rows, cols, max(stride, rows)))
	}, core.Use{Name: "dst", Mem: dst.Mem, Access: core.Write}, core.Use{Name: "src", Mem: src.Mem, Access: core.Read})
}

func reduceOnCPU[T any](s *core.Stream, dst, src *core.Matrix, op operator.Op[T], rows bool) error {
	return runOnCPU(s, dst, src, func(bytes []byte, src gpu.Matrix[T]) error {
		if src.Rows() > 0 {
			return loopsFor(&op).reduce(bytes, src, rows)
		}
		return parallel.For(1, func(int) {
			dst, empty := elem.Slice[T](bytes), op.Empty()
			for i := range dst {
				dst[i] = empty
			}
		})
	})
}

func argMaxOnCPU[T any](s *core.Stream, index, src *core.Matrix, arg argArgs) error {
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		return argMaxOfWords[uint8](s, index, src, arg)
	case 2:
		return argMaxOfWords[uint16](s, index, src, arg)
	case 4:
		return argMaxOfWords[uint32](s, index, src, arg)
	}
	return argMaxOfWords[uint64](s, index, src, arg)
}

func argMaxOfWords[W keys.Word](s *core.Stream, index, src *core.Matrix, arg argArgs) error {
	r := largest[W, uint64, integer](arg) // only for what does not depend on the kind of number
	fold := func(x []W, start int) found[uint64] {
		best := found[uint64]{index: start}
		for i, bits := range x {
			key := keys.Integer(bits, arg.order)
			if arg.order.IsFloat() {
				key = keys.Float(bits, arg.order)
			}
			if uint64(key) > best.key {
				best = found[uint64]{start + i, uint64(key)}
			}
		}
		return best
	}
	return runOnCPU(s, index, src, func(dst []byte, src gpu.Matrix[W]) error {
		return columnsOnCPU(src, fold, r.Combine, func(j int, a found[uint64]) { r.store(&dst[0], j, a) })
	})
}

// columnsOnCPU stores the result of each column. fold gives that of the elements from row start on.
func columnsOnCPU[T, A any](src gpu.Matrix[T], fold func(x []T, start int) A, combine func(a, b A) A, store func(j int, a A)) error {
	piece, rows, cols := tuning.Reduce.CPUPiece, src.Rows(), src.Cols()
	if rows <= piece {
		each := piece / rows
		return parallel.For(intmath.CeilDiv(cols, each), func(task int) {
			for j := task * each; j < min(task*each+each, cols); j++ {
				store(j, fold(src.Col(j), 0))
			}
		})
	}
	pieces := intmath.CeilDiv(rows, piece)
	partials := make([]A, cols*pieces)
	if err := parallel.For(len(partials), func(task int) {
		start := task % pieces * piece
		partials[task] = fold(src.Col(task / pieces)[start:min(start+piece, rows)], start)
	}); err != nil {
		return err
	}
	return parallel.For(cols, func(j int) { store(j, foldPairs(partials[j*pieces:], pieces, 1, combine)) })
}

// foldPairs combines n accumulators that are step apart, in pairs, which loses less of a sum than in turn.
func foldPairs[A any](x []A, n, step int, combine func(a, b A) A) A {
	if n == 1 {
		return x[0]
	}
	return combine(foldPairs(x, n/2, step, combine), foldPairs(x[n/2*step:], n-n/2, step, combine))
}

// rowsOnCPU sets dst to the result of each row.
func rowsOnCPU[T, A any](dst []T, src gpu.Matrix[T], l loops[T, A]) error {
	const bandRows = 512
	piece, rows, cols := tuning.Reduce.CPUPiece, src.Rows(), src.Cols()
	bands, pieces := intmath.CeilDiv(rows, bandRows), intmath.CeilDiv(cols, piece)
	var partials []A
	if pieces > 1 {
		partials = make([]A, pieces*rows)
	}
	err := parallel.For(bands*pieces, func(task int) {
		row, col := task%bands*bandRows, task/bands*piece
		acc := make([]A, min(bandRows, rows-row))
		for i, x := range src.Col(col)[row:][:len(acc)] {
			acc[i] = l.lift(x)
		}
		for j := col + 1; j < min(col+piece, cols); j++ {
			l.accumulate(acc, src.Col(j)[row:][:len(acc)])
		}
		if pieces > 1 {
			copy(partials[task/bands*rows+row:], acc)
			return
		}
		for i, a := range acc {
			dst[row+i] = l.lower(a)
		}
	})
	if err != nil || pieces == 1 {
		return err
	}
	return parallel.For(rows, func(i int) { dst[i] = l.lower(foldPairs(partials[i:], pieces, rows, l.combine)) })
}
