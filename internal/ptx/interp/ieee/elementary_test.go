package ieee

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestElementaryFunctionsAgreeWithPackageMath(t *testing.T) {
	log2 := func(x float64) float64 { return math.Log(x) * math.Log2E }
	special := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN()}
	for name, pair := range map[string][2]func(float64) float64{
		"exp2": {math.Exp2, Exp2}, "log2": {log2, Log2}, "tanh": {math.Tanh, Tanh}, "sin": {math.Sin, Sin}, "cos": {math.Cos, Cos},
	} {
		want, got := pair[0], pair[1]
		for _, x := range special {
			assert.Equal(t, F64.Round(want(x), NearestEven), F64.Round(got(x), NearestEven), "%s(%g)", name, x)
		}
		for magnitude := 0x1p-149; magnitude < 1000; magnitude *= 1.01 {
			for _, x := range []float64{magnitude, -magnitude} {
				if w, g := want(x), got(x); math.Abs(w-g) > 0x1p-42*math.Abs(w) || math.IsNaN(w) != math.IsNaN(g) {
					t.Fatalf("%s(%g) = %g, want %g", name, x, g, w)
				}
			}
		}
	}
}

func TestHugeArguments(t *testing.T) {
	assert.LessOrEqual(t, math.Abs(Sin(math.MaxFloat32)), 1.0)
	assert.Equal(t, []float64{math.Inf(1), 0, 1, 127}, []float64{Exp2(1e30), Exp2(-1e30), Tanh(1e30), Log2(0x1p127)})
}
