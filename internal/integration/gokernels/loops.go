package gokernels

import (
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/half"
)

//purecuda:for i
func saxpy(i int, y []float32, a float32, x []float32) { y[i] += a * x[i] }

// visit counts the calls with each index.
//
//purecuda:for i,j,k
func visit(i, j, k int, calls []int32, ni, nj int) { gpu.FetchAdd(&calls[i+ni*(j+nj*k)], 1) }

//purecuda:for i types=uint8,int64
func twice[T uint8 | int64](i int, dst, src []T) { dst[i] = 2 * src[i] }

// addBoth reads src again after writing dst, which may be the same memory.
//
//purecuda:for i
func addBoth(i int, dst, src []int32) {
	dst[i] += src[i]
	dst[i] += src[i]
}

// Settings has fields of many sizes, and padding.
type Settings struct {
	On     bool
	Weight float64
	Steps  [3]int16
}

// parameters has one of each kind, with the names that a launcher would like for itself.
//
//purecuda:for _ name=EveryParameter
func parameters(_ int, l *[4]float64, s int8, _ struct{}, n Settings, driver *uint16, abi bool, call []float32, none []struct{}) {
	if abi && n.On {
		*l = [4]float64{float64(s), n.Weight * float64(n.Steps[2]), float64(*driver), float64(call[len(call)-1]) + float64(cap(call)*len(none))}
	}
}

//purecuda:for i
func halves(i int, short []half.Float16, brain []half.BFloat16, back [][2]float32, x []float32) {
	short[i], brain[i] = half.ToFloat16(x[i]), half.ToBFloat16(x[i])
	back[i] = [2]float32{half.Float16FromBits(uint16(i)).Float32(), half.BFloat16FromBits(uint16(i)).Float32()}
}

// functions computes those of mathtest.Functions, each into a column.
//
//purecuda:for i
func functions(i int, dst gpu.Matrix[float32], xs, ys []float32) {
	x := xs[i]
	for j, v := range [...]float32{
		gpu.Sqrt(x), gpu.Rsqrt(x), gpu.Exp(x), gpu.Log(x), gpu.Pow(x, ys[i]), gpu.Sin(x), gpu.Cos(x), gpu.Tanh(x), gpu.Erf(x),
	} {
		dst.Set(i, j, v)
	}
}

// Totals is what fetch updates.
type Totals[T any] struct{ Sum, Min, Max T }

//purecuda:for i types=int32,uint32,int64,uint64,float32,float64
func fetch[T gpu.Number](i int, totals *Totals[T], x []T) {
	gpu.FetchAdd(&totals.Sum, x[i])
	gpu.FetchMin(&totals.Min, x[i])
	gpu.FetchMax(&totals.Max, x[i])
}

// fetchBits clears, sets and flips bit i, and keeps what it saw before the flip.
//
//purecuda:for i types=uint32,int64
func fetchBits[T gpu.Integer](i int, words *[3]T, before []T) {
	gpu.FetchAnd(&words[0], ^(1 << i))
	gpu.FetchOr(&words[1], 1<<i)
	before[i] = gpu.FetchXor(&words[2], 1<<i)
}
