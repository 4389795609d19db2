// Package kernels has a kernel for each directive and each kind of parameter.
package kernels

import (
	"math"
	"sync/atomic"

	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/half"
)

// saxpy adds a times x to y.
//
//purecuda:for i
func saxpy(i int, y []float32, a float32, x []float32) { y[i] += a * x[i] }

//purecuda:for i unchecked nofma name=Exact
func saxpyUnfused(i int, y []float32, a float32, x []float32) { y[i] += a * x[i] }

//purecuda:for i,j,k
func number(i, j, k int, out []int, nx, ny int) { out[i+nx*(j+ny*k)] += 1 + i + 100*j + 10000*k }

// Settings has padding, and fields of several sizes.
type Settings struct {
	On     bool
	Scale  float64
	Small  int8
	Shifts [70]uint16
}

//purecuda:for i
func values(i int, out *[5]float64, on bool, _ struct{}, small int8, s Settings, z complex64, one *int16) {
	results := [...]float64{float64(small), s.Scale * float64(s.Small), float64(s.Shifts[60+i]), float64(imag(z)), float64(*one)}
	if on && s.On {
		out[i] = results[i]
	}
}

//purecuda:for i reduce=+ types=float32,int8,uint64,complex128
func sum[T float32 | int8 | uint64 | complex128](i int, x []T) T { return x[i] }

//purecuda:for i reduce=min types=float64,int16,uint32
func least[T float64 | int16 | uint32](i int, x []T) T { return x[i] }

//purecuda:for i reduce=max types=float64,int16,uint32
func greatest[T float64 | int16 | uint32](i int, x []T) T { return x[i] }

// Affine is the function A*x + B.
type Affine struct{ A, B uint64 }

// Then is associative, and not commutative.
//
//purecuda:operator name=ThenOp
func Then(f, g Affine) Affine { return Affine{g.A * f.A, g.A*f.B + g.B} }

//purecuda:for i,j reduce=Then
func chain(i, j int, x []Affine, nx int) Affine { return x[i+nx*j] }

func none[T any]() (zero [80]T) { return zero }

//purecuda:operator identity=none commutative types=uint8
func addBins[T uint8](a, b [80]T) [80]T {
	for i := range a {
		a[i] += b[i]
	}
	return a
}

//purecuda:for i reduce=addBins
func countBins(i int, x []uint32) (bins [80]uint8) {
	bins[x[i]%80] = 1
	return bins
}

//purecuda:kernel block=32,8 shared=tile
func turn(t gpu.Thread, tile *[32][33]float32, dst, src gpu.Matrix[float32]) {
	at, block := t.ThreadIndex(), t.BlockIndex()
	for y := at.Y; y < 32; y += 8 {
		if i, j := 32*block.X+at.X, 32*block.Y+y; i < src.Rows() && j < src.Cols() {
			tile[y][at.X] = src.At(i, j)
		}
	}
	t.Sync()
	for y := at.Y; y < 32; y += 8 {
		if i, j := 32*block.Y+at.X, 32*block.X+y; i < dst.Rows() && j < dst.Cols() {
			dst.Set(i, j, tile[at.X][y])
		}
	}
}

//purecuda:kernel
//purecuda:shared=bins
func histogram(t gpu.Thread, bins, counts []uint32, x []uint32) {
	for i := range t.BlockStride(len(bins)) {
		bins[i] = 0
	}
	t.Sync()
	for i := range t.GridStride(len(x)) {
		gpu.FetchAdd(&bins[x[i]%uint32(len(bins))], 1)
	}
	t.Sync()
	for i := range t.BlockStride(len(bins)) {
		atomic.AddUint32(&counts[i], bins[i])
	}
}

// Mixed has a part of each size.
type Mixed struct {
	Odd   bool
	Small int8
	Wide  float64
}

//purecuda:kernel block=32
func neighbours(t gpu.Thread, out [][4]Mixed) {
	lane := t.Lane()
	mine := Mixed{lane%2 == 1, int8(-lane), float64(lane) / 3}
	out[lane] = [4]Mixed{gpu.Shuffle(t, mine, 37), gpu.ShuffleUp(t, mine, 2), gpu.ShuffleDown(t, mine, 3), gpu.ShuffleXor(t, mine, 4)}
}

// Functions returns several functions of package math at x.
func Functions(x float64) [12]float64 {
	gamma, _ := math.Lgamma(x)
	return [...]float64{
		math.Exp(x / 1e4), math.Log(x), math.Sin(x), math.Cos(1e9 * x), math.Tan(x), math.Atan2(x, 3), math.Pow(x, 2.5), math.Erf(x), math.Tanh(x),
		math.Cbrt(x), math.Hypot(x, 2), gamma,
	}
}

//purecuda:for i
func mathFunctions(i int, out [][12]float64, x []float64) { out[i] = Functions(x[i]) }

//purecuda:for i
func narrow(i int, out []float32, x []float32) {
	out[2*i], out[2*i+1] = half.ToFloat16(x[i]).Float32(), half.ToBFloat16(x[i]).Float32()
}

//purecuda:for i
func talk(i int, word bool) {
	name := "no"
	if word {
		name = "yes!"[:3]
	}
	println("100%", i-1, uint8(200), word, name, 1.5)
	print("a", 1, "\n")
}

type holder struct{ read, written []int }

func (h holder) byValue() { h.written[0] = h.read[0] }

func pick(first bool, a, b []int) []int {
	if first {
		return a
	}
	return b
}

func at(x []int) *int { return &x[0] }

// Each parameter's name says whether it is written.
//
//purecuda:for i
func writes(i int, read1, written1, read2, written2, written3, written4, read3, written5, written6 []int, read4, written7 *int64, read5, written8 gpu.Matrix[int], written9 []uint64) {
	h := &holder{read1, written1}
	h.written[i] = h.read[i]
	h.byValue()
	copy(written2, read2)
	pick(i > 0, written3, written4)[0] = *at(read3)
	func() { *at(written5) = 1 }()
	clear(written6)
	atomic.StoreInt64(written7, atomic.LoadInt64(read4))
	written8.Col(0)[i] = read5.At(0, 0)
	gpu.Reinterpret[byte](written9)[0] = 1
}
