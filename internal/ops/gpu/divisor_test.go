package gpu

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// The formulas are those of ptx/divisor.cuh.
func TestDivisorsAreExactOverTheirRange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		value := max(r.Uint64()>>(1+r.IntN(63)), 1)
		d := newDivisor(int(value))
		for _, x := range []uint64{value - 1, value, math.MaxInt64, math.MaxInt64/value*value - 1} {
			high, _ := bits.Mul64(2*x, d.magic)
			require.Equal(t, x/value, high>>d.shift, "%d / %d", x, value)
		}
		if value > math.MaxInt32 {
			continue
		}
		for _, x := range []uint64{value - 1, value, math.MaxInt32, math.MaxInt32/value*value - 1} {
			require.Equal(t, x/value, 2*x*uint64(d.magic32)>>32>>d.shift, "%d / %d in 32 bits", x, value)
		}
		x := math.MaxInt32 / value
		require.Equal(t, x/value, 2*x*uint64(newSmallDivisor(int(value)).magic)>>32, "%d / %d in a tile", x, value)
	}
}
