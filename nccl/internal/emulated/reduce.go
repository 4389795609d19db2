package emulated

import (
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// reduce combines the blocks into dst, element by element and in the order of the ranks.
func reduce(t link.Type, op link.Op, dst []byte, blocks [][]byte) {
	switch t {
	case link.Int8:
		reduceIntegers[int8, int64](op, dst, blocks)
	case link.Uint8:
		reduceIntegers[uint8, uint64](op, dst, blocks)
	case link.Int32:
		reduceIntegers[int32, int64](op, dst, blocks)
	case link.Uint32:
		reduceIntegers[uint32, uint64](op, dst, blocks)
	case link.Int64:
		reduceIntegers[int64, int64](op, dst, blocks)
	case link.Uint64:
		reduceIntegers[uint64, uint64](op, dst, blocks)
	case link.Float16:
		reduceFloats[uint16](ieee.F16, op, dst, blocks)
	case link.BFloat16:
		reduceFloats[uint16](ieee.BF16, op, dst, blocks)
	case link.Float32:
		reduceFloats[uint32](ieee.F32, op, dst, blocks)
	case link.Float64:
		reduceFloats[uint64](ieee.F64, op, dst, blocks)
	}
}

type integer interface {
	int8 | uint8 | int32 | uint32 | int64 | uint64
}

// reduceIntegers averages as NCCL does: it divides the sum, which may have wrapped. Wide holds any number of ranks.
func reduceIntegers[T integer, Wide int64 | uint64](op link.Op, dst []byte, blocks [][]byte) {
	out := elem.Slice[T](dst)
	copy(dst, blocks[0])
	for _, block := range blocks[1:] {
		for i, x := range elem.Slice[T](block) {
			out[i] = combine(op, out[i], x)
		}
	}
	if op == link.Avg {
		for i, sum := range out {
			out[i] = T(Wide(sum) / Wide(len(blocks)))
		}
	}
}

// reduceFloats averages as NCCL does: it scales each term by the reciprocal of their number. Every step is rounded to f.
func reduceFloats[Bits uint16 | uint32 | uint64](f ieee.Format, op link.Op, dst []byte, blocks [][]byte) {
	round := func(x float64) Bits { return Bits(f.Round(x, ieee.NearestEven)) }
	value := func(x Bits) float64 { return f.Value(uint64(x)) }
	out, scale := elem.Slice[Bits](dst), value(round(1/float64(len(blocks))))
	for rank, block := range blocks {
		for i, x := range elem.Slice[Bits](block) {
			if op == link.Avg {
				x = round(value(x) * scale)
			}
			switch picks := op == link.Max || op == link.Min; {
			case rank == 0, picks && f.IsNaN(uint64(out[i])):
				out[i] = x
			case !picks || !f.IsNaN(uint64(x)): // Max and Min pass over a NaN, as fmax does
				out[i] = round(combine(op, value(out[i]), value(x)))
			}
		}
	}
}

func combine[T integer | float64](op link.Op, a, b T) T {
	switch op {
	case link.Prod:
		return a * b
	case link.Max:
		return max(a, b)
	case link.Min:
		return min(a, b)
	}
	return a + b
}
