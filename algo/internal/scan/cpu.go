package scan

import (
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// loops is an operator on the CPU, with accumulators of type A. No slice is empty.
type loops[T, A any] struct {
	reduce  func(src []T) A
	scan    func(dst, src []T, before *A) // inclusive; before is nil at the start of a column
	combine func(a, b A) A
	lower   func(a A) T
}

func enqueueOnCPU[T any](s *core.Stream, dst, src *core.Matrix, op *operator.Op[T], exclusive bool) error {
	j := cpuJob[T]{rows: src.Rows, cols: src.Cols, dstStride: dst.Stride, srcStride: src.Stride, partLen: max(tuning.ScanPartBytes/src.Elem, 1)}
	own := *op
	if exclusive {
		j.empty = own.Empty
	}
	return core.RunGoKernel(s, func(mem [][]byte) error {
		j.dst, j.src = elem.Slice[T](mem[0]), elem.Slice[T](mem[1])
		if own.Kind == operator.Marked {
			return scanOnCPU(&j, functionLoops(own.Combine, same[T], same[T]))
		}
		switch any(j.src).(type) {
		case []half.Float16, []half.BFloat16:
			return scanOnCPU(&j, functionLoops(numberFunction[float32](own.Kind), operator.Widen[float32, T], operator.Narrow[T, float32]))
		}
		return scanOnCPU(&j, builtinLoops(own.Kind, own.Empty()).(loops[T, T]))
	}, core.Use{Name: "dst", Mem: dst.Mem, Access: core.Write}, core.Use{Name: "src", Mem: src.Mem, Access: core.Read})
}

type cpuJob[T any] struct {
	dst, src                         []T
	rows, cols, dstStride, srcStride int
	partLen                          int      // the elements that a task takes
	empty                            func() T // nil for an inclusive scan
}

// scanOnCPU gives a task some whole columns, or a part of a long one. The cuts do not depend on the number of cores.
func scanOnCPU[T, A any](j *cpuJob[T], l loops[T, A]) error {
	part := func(x []T, stride, col, row int) []T { return x[col*stride+row:][:min(j.partLen, j.rows-row)] }
	scan := func(col, row int, before *A) {
		dst, src := part(j.dst, j.dstStride, col, row), part(j.src, j.srcStride, col, row)
		last := len(dst) - 1
		if j.empty == nil {
			l.scan(dst, src, before)
			return
		}
		if last > 0 {
			l.scan(dst[:last], src[:last], before)
			copy(dst[1:], dst)
		}
		if before == nil {
			dst[0] = j.empty()
		} else {
			dst[0] = l.lower(*before)
		}
	}
	if cols := j.partLen / j.rows; cols > 0 {
		return parallel.For(intmath.CeilDiv(j.cols, cols), func(task int) {
			for col := task * cols; col < min((task+1)*cols, j.cols); col++ {
				scan(col, 0, nil)
			}
		})
	}

	parts := intmath.CeilDiv(j.rows, j.partLen)
	totals := make([]A, parts*j.cols) // of each part but a column's last, and then with those before it
	err := parallel.For(len(totals), func(task int) {
		if i := task % parts; i < parts-1 {
			totals[task] = l.reduce(part(j.src, j.srcStride, task/parts, i*j.partLen))
		}
	})
	if err != nil {
		return err
	}
	err = parallel.For(j.cols, func(col int) {
		for i := col*parts + 1; i < (col+1)*parts-1; i++ {
			totals[i] = l.combine(totals[i-1], totals[i])
		}
	})
	if err != nil {
		return err
	}
	return parallel.For(len(totals), func(task int) {
		var before *A
		if task%parts > 0 {
			before = &totals[task-1]
		}
		scan(task/parts, task%parts*j.partLen, before)
	})
}
