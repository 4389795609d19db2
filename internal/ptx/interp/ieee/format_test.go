package ieee

import (
	"math"
	"math/big"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	allFormats = []Format{E4M3, E5M2, F16, BF16, TF32, F32, F64}
	allModes   = []Rounding{NearestEven, TowardZero, Down, Up, NearestAway}
)

// exactly returns x with room for any sum of products of float64 values.
func exactly(x float64) *big.Float { return new(big.Float).SetPrec(4400).SetFloat64(x) }

// reference rounds a number that is not zero by searching for its two neighbours.
func reference(f Format, x *big.Float, mode Rounding) uint64 {
	magnitude, negative := new(big.Float).Abs(x), x.Sign() < 0
	below := uint64(sort.Search(int(f.Inf()), func(i int) bool { return big.NewFloat(f.Value(uint64(i))).Cmp(magnitude) > 0 }) - 1)
	low, gap := exactly(f.Value(below)), f.Value(below+1)-f.Value(below)
	if below+1 == f.Inf() {
		gap = f.Value(below) - f.Value(below-1)
	}
	rest := exactly(0).Sub(magnitude, low)
	side := exactly(0).Add(rest, rest).Cmp(exactly(gap))
	if map[Rounding]bool{
		NearestEven: side > 0 || side == 0 && below%2 == 1, NearestAway: side >= 0,
		Down: negative && rest.Sign() != 0, Up: !negative && rest.Sign() != 0,
	}[mode] {
		below++
	}
	if negative {
		return f.Sign() | below
	}
	return below
}

// numbers draws a finite number of the format, often one near 1 or with few digits.
func numbers(f Format) *rapid.Generator[float64] {
	return rapid.Custom(func(t *rapid.T) float64 {
		bits := rapid.OneOf(
			rapid.Uint64Range(0, f.Inf()-1),
			rapid.Uint64Range(f.One()-4*f.smallestNormal(), f.One()+4*f.smallestNormal()),
		).Draw(t, "bits")
		bits &^= 1<<rapid.Uint8Range(0, f.Fraction).Draw(t, "zeros") - 1
		return f.Value(bits | rapid.Uint64Range(0, 1).Draw(t, "sign")*f.Sign())
	})
}

func TestPublishedValues(t *testing.T) {
	for _, c := range []struct {
		format            Format
		one               uint64
		smallest, largest float64
	}{
		{E4M3, 0x38, 0x1p-9, 448},
		{E5M2, 0x3c, 0x1p-16, 57344},
		{F16, 0x3c00, 0x1p-24, 65504},
		{BF16, 0x3f80, 0x1p-133, 0x1.fep127},
		{F32, 0x3f800000, math.SmallestNonzeroFloat32, math.MaxFloat32},
		{F64, 0x3ff0000000000000, math.SmallestNonzeroFloat64, math.MaxFloat64},
	} {
		f := c.format
		assert.Equal(t, c.one, f.One())
		assert.Equal(t, []float64{1, -c.smallest, c.largest}, []float64{f.Value(c.one), f.Value(f.Sign() | 1), f.Value(f.Inf() - 1)})
		assert.Equal(t, []uint64{f.Sign(), c.one}, []uint64{f.Flush(f.Sign() | 1), f.Flush(c.one)})
		assert.True(t, f.IsNaN(f.Round(math.NaN(), Up)))
	}
}

func TestEveryNarrowNumberSurvivesRounding(t *testing.T) {
	for _, f := range []Format{E4M3, E5M2, F16, BF16} {
		for x := range 2 * f.Sign() {
			if mode := allModes[x%5]; !f.IsNaN(x) && f.Round(f.Value(x), mode) != x {
				t.Fatalf("%#x of %v changes in mode %d", x, f, mode)
			}
		}
	}
}

func TestRoundAndScaledAgreeWithExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		magnitude := rapid.Uint64Min(1).Draw(t, "magnitude")
		exponent, negative := rapid.IntRange(-220, 140).Draw(t, "exponent"), rapid.Bool().Draw(t, "negative")
		x := exactly(0).SetUint64(magnitude)
		if x.SetMantExp(x, exponent); negative {
			x.Neg(x)
		}
		nearest, _ := x.Float64()
		for _, f := range allFormats {
			for _, mode := range allModes {
				require.Equal(t, reference(f, x, mode), f.Scaled(negative, magnitude, exponent, mode), "%v, mode %d", f, mode)
				require.Equal(t, reference(f, exactly(nearest), mode), f.Round(nearest, mode), "%v, mode %d", f, mode)
			}
		}
	})
}

func TestFlushingRoundsToFullPrecisionFirst(t *testing.T) {
	const smallest = 0x00800000
	for x, want := range map[float64][2]uint64{ // to nearest, and up
		0x1p-126: {smallest, smallest}, 0x1.ffffffp-127: {smallest, smallest}, 0x1.fffffe8p-127: {0, smallest},
		0x1.fffffep-127: {0, 0}, 0x1.ffffffp-128: {0, 0}, -0x1p-140: {F32.Sign(), F32.Sign()},
	} {
		assert.Equal(t, want, [2]uint64{F32.Flushing().Round(x, NearestEven), F32.Flushing().Round(x, Up)}, "%x", x)
	}
}

func TestIntegral(t *testing.T) {
	for mode, want := range map[Rounding][]float64{
		NearestEven: {2, -2, 3}, TowardZero: {2, -2, 2}, Down: {2, -3, 2}, Up: {3, -2, 3}, NearestAway: {3, -3, 3},
	} {
		assert.Equal(t, want, []float64{Integral(2.5, mode), Integral(-2.5, mode), Integral(2.75, mode)}, mode)
	}
}
