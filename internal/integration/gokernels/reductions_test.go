package gokernels

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func only[T any](s *driver.Stream, x *devmem.Buffer[T]) T { return Must(x.Download(s))[0] }

func TestBuiltInReductions(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, n := range []int{0, 1, 33, 1025, 100_003} {
			wantSum, wantMin, wantMax := float32(0), int16(math.MaxInt16), math.Inf(-1)
			floats, shorts, doubles := make([]float32, n), make([]int16, n), make([]float64, n)
			for i := range n {
				floats[i], shorts[i], doubles[i] = float32(i%7), int16(i*7919%30000+5), -float64(i*31%1009+1)
				wantSum, wantMin, wantMax = wantSum+floats[i]*floats[i], min(wantMin, shorts[i]), max(wantMax, doubles[i])
			}
			x := Upload(t, s, floats)
			sum, low, high := Upload(t, s, []float32{-1, -1}), Alloc[int16](t, s, 1), Alloc[float64](t, s, 1)
			require.NoError(t, Dot(s, sum, n, x, x))
			require.NoError(t, Smallest(s, low, n, Upload(t, s, shorts)))
			require.NoError(t, Largest(s, high, n, Upload(t, s, doubles)))
			assert.Equal(t, []any{[]float32{wantSum, -1}, wantMin, wantMax}, []any{Must(sum.Download(s)), only(s, low), only(s, high)}, n)
		}
	})
}

func TestOperatorKeepsTheOrderOfTheIndices(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, n := range [][2]int{{0, 4}, {1, 1}, {70, 1}, {40_001, 1}, {3, 2000}, {301, 129}} {
			want, got := same(), Alloc[Affine](t, s, 1)
			for j := range n[1] {
				for i := range n[0] {
					want = then(want, affineAt(i, j))
				}
			}
			require.NoError(t, Compose(s, got, n[0], n[1]))
			assert.Equal(t, want, only(s, got), n)
		}
	})
}

func TestOperatorWithoutIdentity(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		sum, x := Alloc[int32](t, s, 1), Upload(t, s, slices.Repeat([]int32{1 << 17}, 1<<14))
		require.NoError(t, CheckedSum(s, sum, x.Len()-1, x))
		Refused(t, CheckedSum(s, sum, 0, x), driver.ErrArgument, "CheckedSum", "no identity")
		assert.Equal(t, int32(1<<31-1<<17), only(s, sum))

		require.NoError(t, CheckedSum(s, sum, x.Len(), x))
		Refused(t, s.Sync(), driver.ErrPanic, "combining results: the sum overflows")
	})
}

func TestSumDoesNotDependOnAlignment(t *testing.T) {
	const n = 50_000
	each(t, func(t *testing.T, s *driver.Stream) {
		host := tabulate(n, func(i int) float32 { return float32(math.Sin(float64(i))) })
		sums, ones := Alloc[float32](t, s, 4), Upload(t, s, slices.Repeat([]float32{1}, n))
		for at := range 4 {
			x := Upload(t, s, append(make([]float32, at), host...)).Slice().Range(at, at+n)
			require.NoError(t, Dot(s, sums.Slice().Range(at, 4), n, x, ones))
		}
		assert.Len(t, slices.Compact(Must(sums.Download(s))), 1)
	})
}

func TestGoroutinesReduceOnOneStream(t *testing.T) {
	const goroutines, n = 8, 10_000
	each(t, func(t *testing.T, s *driver.Stream) {
		sums, ones := Alloc[float32](t, s, goroutines), Upload(t, s, slices.Repeat([]float32{1}, n+goroutines))
		var all sync.WaitGroup
		for g := range goroutines {
			all.Go(func() { assert.NoError(t, Dot(s, sums.Slice().Range(g, g+1), n+g, ones, ones)) })
		}
		all.Wait()
		assert.Equal(t, tabulate(goroutines, func(g int) float32 { return float32(n + g) }), Must(sums.Download(s)))
	})
}
