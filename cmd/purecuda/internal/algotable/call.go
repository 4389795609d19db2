package algotable

import (
	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable/babybear"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

// arguments are a plan with its memory.
type arguments struct {
	*Plan
	s        *driver.Stream
	dst, src devmem.Slice[byte]
}

// A binder makes a call's arguments beforehand, so that a benchmark times only the call.
type binder func(*arguments) func() error

func matrix[T any](buffer devmem.Slice[byte], o *operand) views.View[T] {
	mem := unwrap.Mem(buffer).Mem.Sub(o.Start, o.Extent())
	return core.Seal[views.Matrix[T]](core.Matrix{Mem: mem, Elem: o.Elem, Rows: o.Rows, Cols: o.Cols, Stride: o.Stride})
}

func slice[T any](buffer devmem.Slice[byte], o *operand) devmem.Mem[T] {
	return core.Seal[devmem.Slice[T]](core.Span{Mem: unwrap.Mem(buffer).Mem.Sub(o.Start, o.Extent()), Len: o.Rows})
}

func bind[T algo.Number](a *arguments) func() error {
	s, first, last := a.s, a.outputs[0], a.outputs[len(a.outputs)-1]
	src, column := matrix[T](a.src, a.inputs[0]), slice[T](a.src, a.inputs[0])
	dst, results := matrix[T](a.dst, first), slice[T](a.dst, first)
	op := operator[T](a.variant.With)
	switch a.c.Op {
	case "reduce":
		return func() error { return algo.Reduce(s, results, src, op) }
	case "reducerows":
		return func() error { return algo.ReduceRows(s, results, src, op) }
	case "scan":
		return func() error { return algo.Scan(s, dst, src, op) }
	case "scanexclusive":
		return func() error { return algo.ScanExclusive(s, dst, src, op) }
	case "argmax":
		index := slice[uint32](a.dst, last)
		return func() error { return algo.ArgMax(s, index, src) }
	case "topk":
		index := matrix[uint32](a.dst, last)
		return func() error { return algo.TopK(s, dst, index, src) }
	case "sort":
		return func() error { return algo.Sort(s, results, column) }
	case "sortpairs":
		dstValues, values := slice[uint32](a.dst, last), slice[uint32](a.src, a.inputs[1])
		return func() error { return algo.SortPairs(s, results, dstValues, column, values) }
	case "compact":
		count, keep := slice[int64](a.dst, last), slice[bool](a.src, a.inputs[1])
		return func() error { return algo.Compact(s, results, count, column, keep) }
	case "histogram":
		counts, high := slice[int64](a.dst, last), 1.0
		if !a.inputs[0].float {
			high = 2 * float64(uint64(1)<<(8*elem.Size[T]()-1))
		}
		return func() error { return algo.Histogram(s, counts, column, 0, high) }
	}
	return map[string]func(*arguments, views.View[T]) func() error{
		"uint8": convert[uint8, T], "uint32": convert[uint32, T], "uint64": convert[uint64, T],
		"float16": convert[half.Float16, T], "float32": convert[float32, T], "float64": convert[float64, T],
	}[a.variant.With](a, src)
}

func convert[D, S algo.Number](a *arguments, src views.View[S]) func() error {
	dst := matrix[D](a.dst, a.outputs[0])
	return func() error { return algo.Convert(a.s, dst, src) }
}

func operator[T algo.Number](name string) algo.Op[T] {
	if op, ok := any(babybear.Mul).(algo.Op[T]); ok && name == babyBear {
		return op
	}
	if name == "max" {
		return algo.Max[T]()
	}
	return algo.Sum[T]()
}
