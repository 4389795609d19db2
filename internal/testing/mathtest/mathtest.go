// Package mathtest measures float32 functions against package math.
package mathtest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A Function is one of package gpu's, with the error that its documentation states.
type Function struct {
	Name  string
	Exact func(x, y float64) float64
	ULP   float64
}

func unary(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// Functions lists them. Only Pow looks at y.
var Functions = []Function{
	{"Sqrt", unary(math.Sqrt), 0.5},
	{"Rsqrt", unary(func(x float64) float64 { return 1 / math.Sqrt(x) }), 2},
	{"Exp", unary(math.Exp), 4},
	{"Log", unary(math.Log), 2},
	{"Pow", math.Pow, 8},
	{"Sin", unary(math.Sin), 2},
	{"Cos", unary(math.Cos), 2},
	{"Tanh", unary(math.Tanh), 3},
	{"Erf", unary(math.Erf), 2},
}

// Inputs returns all pairs of special values, and then n random pairs, most with a power that is in range.
func Inputs(n int) (xs, ys []float32) {
	var special []float32
	for _, v := range []float64{
		0, math.SmallestNonzeroFloat32, 0x1p-126, 0.5, 0.625, 1, 1 + 0x1p-23, math.Pi / 2, 2, 3, 88.7, 88.8, 103.9, 104, 1 << 16,
		1<<24 - 1, 1 << 24, 1 << 31, 0x1.47d0fep34, 0x1.f37c8ap95, math.MaxFloat32, math.Inf(1), math.NaN(),
	} {
		special = append(special, float32(v), float32(-v))
	}
	for _, x := range special {
		for _, y := range special {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float32 { return float32(low + (high-low)*random.Float64()) }
	for i := range n {
		x := [...]float32{math.Float32frombits(random.Uint32()), between(-4, 4), between(0.5, 2), between(-110, 110), between(0, 1<<16)}[i%5]
		y := between(-105, 90) / float32(math.Log(math.Abs(float64(x))))
		if i%3 == 0 {
			y = float32(math.Round(float64(y)))
		}
		xs, ys = append(xs, x), append(ys, y)
	}
	return xs, ys
}

// Check fails the test unless each of got is within f's stated error.
func (f Function) Check(t *testing.T, xs, ys, got []float32) {
	t.Helper()
	worst, at := 0.0, 0
	for i := range xs {
		if e := ulps(got[i], f.Exact(float64(xs[i]), float64(ys[i]))); e > worst {
			worst, at = e, i
		}
	}
	t.Logf("%s: at most %.2f ulp", f.Name, worst)
	assert.LessOrEqual(t, worst, f.ULP, "%s of %v, %v gave %v", f.Name, xs[at], ys[at], got[at])
}

// ulps returns the error of got, in units of the last place of a float32.
func ulps(got float32, exact float64) float64 {
	g := float64(got)
	switch {
	case math.IsNaN(exact) && math.IsNaN(g):
		return 0
	case math.IsNaN(exact) || math.IsNaN(g) || math.Signbit(g) != math.Signbit(exact):
		return math.Inf(1)
	}
	const overflow = 0x1p128 // stands for infinity, as the next number after the largest
	g, exact = min(math.Abs(g), overflow), min(math.Abs(exact), overflow)
	_, exponent := math.Frexp(max(exact, 0x1p-126))
	return math.Ldexp(math.Abs(g-exact), 24-exponent)
}
