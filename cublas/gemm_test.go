package cublas_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func eachTypePair(t *testing.T, test func(t *testing.T, s *driver.Stream, types typePair)) {
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, types := range typePairs {
			t.Run(types.name, func(t *testing.T) { test(t, s, types) })
		}
	})
}

func randomSpec(r *rand.Rand, types typePair) spec {
	size := func() int { return []int{0, 1, 1, 2, 3, 4, 5, 8, 13, 16, 33}[r.IntN(11)] }
	p := spec{layout: layouts[0], batch: 1, batchA: 1, batchB: 1, m: size(), n: size(), k: size(), transA: r.IntN(2) == 0, transB: r.IntN(2) == 0, alpha: 1}
	if r.IntN(2) == 0 {
		p.alpha, p.beta = types.scale(r), types.scale(r)
	}
	if p.batched = r.IntN(2) == 0; p.batched {
		p.layout, p.batch = layouts[r.IntN(len(layouts))], r.IntN(5)
		p.batchA, p.batchB = []int{1, p.batch, p.batch}[r.IntN(3)], []int{1, p.batch, p.batch}[r.IntN(3)]
	}
	return p
}

func TestProductsMatchAPlainLoop(t *testing.T) {
	eachTypePair(t, func(t *testing.T, s *driver.Stream, types typePair) {
		r, calls := rand.New(rand.NewPCG(1, 2)), 100
		if s.Device().Kind() == driver.KindCUDA {
			calls = 600
		}
		for range calls {
			types.check(t, s, r, randomSpec(r, types))
		}
	})
}

// On the host these have several tiles and panels. On a GPU they reach the tensor cores, and sums that are split along k.
func TestLargerProducts(t *testing.T) {
	eachTypePair(t, func(t *testing.T, s *driver.Stream, types typePair) {
		r := rand.New(rand.NewPCG(3, 4))
		check := func(trans, batch, m, n, k int) {
			types.check(t, s, r, spec{
				layout: layouts[trans], batched: true, batch: batch, batchA: batch, batchB: batch,
				m: m, n: n, k: k, transA: trans&1 != 0, transB: trans&2 != 0, alpha: 2, beta: -1,
			})
		}
		for trans := range 4 {
			check(trans, 2, 130, 67, 9)
			check(trans, 1, 5, 3, 1030)
		}
		if s.Device().Kind() == driver.KindCUDA {
			check(0, 1, 256, 128, 128)
			check(1, 1, 8, 8, 10_000)
			check(0, 66_000, 1, 1, 1) // more than a grid has along Y or Z
		}
	})
}

// checkUnreadOperands checks that NaNs do not spread from what a factor of 0 leaves out.
func checkUnreadOperands[C, T comparable](t *testing.T, s *driver.Stream) {
	requireAll := func(c views.Matrix[C], want complex128) {
		t.Helper()
		require.Equal(t, slices.Repeat([]C{convert[C](want)}, 16), Must(c.Download(s)))
	}
	ones, nans := filled(t, s, 4, 4, convert[T](1)), filled(t, s, 4, 4, convert[T](cmplx.NaN()))
	c := filled(t, s, 4, 4, convert[C](cmplx.NaN()))
	require.NoError(t, cublas.Gemm(s, c, ones, ones))
	requireAll(c, 4)
	require.NoError(t, cublas.Gemm(s, c, nans, nans, cublas.Scale(0, 3)))
	requireAll(c, 12)
	c = filled(t, s, 4, 4, convert[C](cmplx.NaN()))
	require.NoError(t, cublas.Gemm(s, c, zeros[T](t, s, 4, 0), zeros[T](t, s, 0, 4)))
	requireAll(c, 0)
}

func TestAFactorOfZeroLeavesItsOperandsUnread(t *testing.T) {
	eachTypePair(t, func(t *testing.T, s *driver.Stream, types typePair) { types.special(t, s) })
}

func TestZeroTimesInfinityIsNaN(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		zero, inf, c := zeros[float64](t, s, 2, 2), filled(t, s, 2, 2, math.Inf(1)), zeros[float64](t, s, 2, 2)
		for _, opts := range [][]cublas.Option{nil, {cublas.TransA()}, {cublas.TransB()}, {cublas.TransA(), cublas.TransB()}} {
			for _, operands := range [][2]views.Matrix[float64]{{zero, inf}, {inf, zero}} {
				require.NoError(t, cublas.Gemm(s, c, operands[0], operands[1], opts...))
				assert.True(t, math.IsNaN(Must(c.At(s, 1, 1))))
			}
		}
	})
}

func TestOnlyTF32RoundsFloat32(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		const n, fine = 256, 1 + 0x1p-13
		a, b, c := filled[float32](t, s, n, n, fine), filled[float32](t, s, n, n, 1), zeros[float32](t, s, n, n)
		require.NoError(t, cublas.Gemm(s, c, a, b))
		assert.Equal(t, float32(n*fine), Must(c.At(s, 3, 5)))

		want := float32(n * fine)
		if dev := s.Device(); dev.Kind() == driver.KindCUDA && dev.Properties().Major >= 8 {
			want = n
		}
		require.NoError(t, cublas.Gemm(s, c, a, b, cublas.TF32()))
		assert.Equal(t, want, Must(c.At(s, 3, 5)))
	})
}

// The partial sums pass the largest Float16, and cancel.
func TestHalvesAreAddedUpInFloat32(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		const n, k = 8, 1 << 14
		column := slices.Concat(slices.Repeat([]half.Float16{half.ToFloat16(512)}, k/2), slices.Repeat([]half.Float16{half.ToFloat16(-512)}, k/2))
		column[k-1] = half.ToFloat16(-511)
		a, b, c := filled(t, s, k, n, half.ToFloat16(1)), matrix(t, s, k, slices.Repeat(column, n)...), zeros[half.Float16](t, s, n, n)
		require.NoError(t, cublas.Gemm(s, c, a, b, cublas.TransA()))
		assert.Equal(t, slices.Repeat([]half.Float16{half.ToFloat16(1)}, n*n), Must(c.Download(s)))
	})
}

func TestSumsOfInt8AreExact(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		const k = 100_004 // the sum needs 29 bits, which a float32 does not have
		a, c := filled[int8](t, s, k, 4, 127), filled[int32](t, s, 4, 4, 1<<24+1)
		require.NoError(t, cublas.Gemm(s, c, a, a, cublas.TransA(), cublas.Scale(1, 1)))
		assert.EqualValues(t, 127*127*k+1<<24+1, Must(c.At(s, 1, 2)))
	})
}

func TestSlicesAndVectorsAreColumns(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		a, x, y := matrix[float32](t, s, 2, 1, 2, 3, 4, 5, 6), Upload(t, s, []float32{1, 10, 100}), Alloc[float32](t, s, 2)
		require.NoError(t, cublas.Gemm(s, views.NewVector(y), a, x.Slice()))
		assert.Equal(t, []float32{531, 642}, Must(y.Download(s)))
	})
}

func TestPartsOfOneMatrixMayInterleave(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		all := matrix[float32](t, s, 4, 1, 2, 0, 0, 3, 4, 0, 0)
		top, bottom := all.Chunk(0, 2), all.Chunk(2, 2)
		require.NoError(t, cublas.Gemm(s, bottom, top, top))
		assert.Equal(t, []float32{1, 2, 7, 10, 3, 4, 15, 22}, Must(all.Download(s)))
	})
}

func TestTheLaterOptionCounts(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		a, c := matrix(t, s, 1, 3.0), matrix(t, s, 1, 1.0)
		require.NoError(t, cublas.Gemm(s, c, a, a, cublas.Scale(5, 5), cublas.Scale(float32(0.5), 2), cublas.Option{}, cublas.TF32()))
		assert.Equal(t, 6.5, Must(c.At(s, 0, 0)))
	})
}
