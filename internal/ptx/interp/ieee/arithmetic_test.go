package ieee

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestArithmeticRoundsOnce(t *testing.T) {
	for _, f := range []Format{F16, BF16, F32, F64} {
		rapid.Check(t, func(t *rapid.T) {
			a, b, c := numbers(f).Draw(t, "a"), numbers(f).Draw(t, "b"), numbers(f).Draw(t, "c")
			product := exactly(0).Mul(exactly(a), exactly(b))
			root := new(big.Float).SetPrec(200).Sqrt(big.NewFloat(math.Abs(a)))
			for _, mode := range []Rounding{NearestEven, TowardZero, Down, Up} {
				check := func(op string, exact *big.Float, got uint64) {
					if exact.Sign() != 0 {
						require.Equal(t, reference(f, exact, mode), got, "%s in %v, mode %d", op, f, mode)
					}
				}
				check("add", exactly(0).Add(exactly(a), exactly(b)), f.Add(a, b, mode))
				check("mul", product, f.Mul(a, b, mode))
				check("fma", exactly(0).Add(product, exactly(c)), f.FMA(a, b, c, mode))
				check("sqrt", root, f.Sqrt(math.Abs(a), mode))
				if b != 0 {
					check("div", exactly(0).Quo(exactly(a), exactly(b)), f.Div(a, b, mode))
				}
			}
		})
	}
}

func TestExactZeroIsNegativeOnlyWhenRoundingDown(t *testing.T) {
	for _, f := range []Format{F16, F32, F64} {
		assert.Equal(t, []uint64{0, 0, f.Sign(), 0}, []uint64{f.Add(1, -1, NearestEven), f.Add(1, -1, Up), f.Add(1, -1, Down), f.Add(0, 0, Down)})
	}
}

func TestFMA32(t *testing.T) {
	// The sum is just under a tie, and becomes one if it is first rounded to a float64.
	assert.Equal(t, float32(1+0x1p-23), FMA32(1+0x1p-23, 0x1p-24-0x1p-47, 1+0x1p-23))
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := numbers(F32).Draw(t, "a"), numbers(F32).Draw(t, "b"), numbers(F32).Draw(t, "c")
		require.EqualValues(t, F32.FMA(a, b, c, NearestEven), math.Float32bits(FMA32(float32(a), float32(b), float32(c))))
	})
}
