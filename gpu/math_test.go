package gpu

import (
	"flag"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/purecuda/purecuda/internal/testing/mathtest"
)

var mathInputs = flag.Int("math-inputs", 20_000, "how many random inputs each function gets")

// TestDeviceMath runs, as Go, the code that a GPU runs. The tests of compiled kernels check it there too.
func TestDeviceMath(t *testing.T) {
	unary := map[string]func(float32) float32{
		"Sqrt": Sqrt, "Rsqrt": Rsqrt, "Exp": exp, "Log": log, "Sin": sin, "Cos": cos, "Tanh": tanh, "Erf": erf,
	}
	xs, ys := mathtest.Inputs(*mathInputs)
	for _, f := range mathtest.Functions {
		got, of := make([]float32, len(xs)), unary[f.Name]
		for i, x := range xs {
			if f.Name == "Pow" {
				got[i] = pow(x, ys[i])
			} else {
				got[i] = of(x)
			}
		}
		f.Check(t, xs, ys, got)
	}
}

func TestFMARoundsOnce(t *testing.T) {
	check := func(t require.TestingT, x, y, z float32) {
		exact := func(v float32) *big.Float { return big.NewFloat(float64(v)).SetPrec(1000) }
		product := exact(x)
		want, _ := product.Add(product.Mul(product, exact(y)), exact(z)).Float32()
		require.Equal(t, math.Float32bits(want), math.Float32bits(FMA(x, y, z)), "%x*%x + %x", x, y, z)
	}
	// The products lie halfway between two float32s, and z is too small to show in a float64 sum.
	for _, z := range []float32{0x1p-80, -0x1p-80} {
		check(t, 1+0x1p-12, 1+0x1p-12, z)
		check(t, -1-0x1p-12, 1+0x3p-12, z)
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, rapid.Float32().Draw(t, "x"), rapid.Float32().Draw(t, "y"), rapid.Float32().Draw(t, "z"))
	})
}
