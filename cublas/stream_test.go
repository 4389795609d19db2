package cublas_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// depth is a k at which a GPU splits the sums of a small c, and so uses the workspace.
func depth(s *driver.Stream) int {
	if s.Device().Kind() == driver.KindCUDA {
		return 1 << 16
	}
	return 8
}

func TestManyGoroutinesAndStreams(t *testing.T) {
	each(t, func(t *testing.T, shared *driver.Stream) {
		const n = 8
		dev, k := shared.Device(), depth(shared)
		ones := filled[float32](t, shared, k, n, 1).ReadOnly()
		require.NoError(t, shared.Sync())
		var all sync.WaitGroup
		for g := range 12 {
			b, c := filled(t, shared, k, n, float32(g)), zeros[float32](t, shared, n, n)
			require.NoError(t, shared.Sync())
			const rounds = 20
			work := func(s *driver.Stream) error {
				for range rounds {
					assert.NoError(t, cublas.Gemm(s, c, ones, b, cublas.TransA(), cublas.Scale(1.0/float64(k), 1)))
				}
				got, err := c.Download(s)
				assert.Equal(t, slices.Repeat([]float32{float32(g * rounds)}, n*n), got)
				return err
			}
			all.Go(func() {
				switch g % 3 {
				case 0:
					assert.NoError(t, work(shared))
				case 1:
					s := Must(dev.NewStream())
					assert.NoError(t, work(s))
					assert.NoError(t, s.Close())
				default:
					assert.NoError(t, dev.Run(t.Context(), work))
				}
			})
		}
		all.Wait()
	})
}

func TestAGraphRepeatsTheProductAndHoldsItsMemory(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		k := depth(s)
		ones, c := Must(devmem.Upload(s, slices.Repeat([]float32{1}, 8*k))), zeros[float32](t, s, 8, 8)
		a := Must(views.NewMatrix(ones, k, 8))
		g := Keep(t, Must(s.Device().Capture(func(s *driver.Stream) error {
			return cublas.Gemm(s, c, a, a, cublas.TransA(), cublas.Scale(1, 1))
		})))
		require.NoError(t, ones.Free())
		Alloc[float32](t, s, 8*k) // would take its place
		assert.Zero(t, Must(c.At(s, 2, 3)), "recording runs nothing")
		for range 3 {
			require.NoError(t, g.Launch(s))
		}
		assert.EqualValues(t, 3*k, Must(c.At(s, 2, 3)))
	})
}

func TestAGraphRepeatsTheCopiesOfInt8(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		a, c := matrix[int8](t, s, 2, 1, 2, 3, 4), zeros[int32](t, s, 2, 2)
		g := Keep(t, Must(s.Device().Capture(func(s *driver.Stream) error { return cublas.Gemm(s, c, a, a) })))
		require.NoError(t, g.Launch(s))
		assert.Equal(t, []int32{7, 10, 15, 22}, Must(c.Download(s)))
		require.NoError(t, a.CopyFrom(s, []int8{-1, 0, 0, 2}))
		require.NoError(t, g.Launch(s))
		assert.Equal(t, []int32{1, 0, 0, 4}, Must(c.Download(s)))
	})
}

func TestMemoryOutlivesTheProductAndOtherStreamsGoOn(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		other := Stream(t, s.Device())
		threes, c, d := Must(devmem.Upload(s, []float32{3, 3})), zeros[float32](t, s, 1, 1), zeros[float32](t, other, 1, 1)
		twos := filled[float32](t, other, 2, 1, 2)
		Preload(t, s.Device())
		require.NoError(t, cublas.Gemm(other, d, twos, twos, cublas.TransA(), cublas.Scale(1, 1))) // loads the kernel
		require.NoError(t, other.Sync())

		release := Stall(t, s)
		require.NoError(t, cublas.Gemm(s, c, threes.Slice(), threes.Slice(), cublas.TransA(), cublas.Scale(1, 1)))
		require.NoError(t, threes.Free())
		Alloc[float32](t, other, 2)
		require.NoError(t, cublas.Gemm(other, d, twos, twos, cublas.TransA(), cublas.Scale(1, 1)))
		assert.EqualValues(t, 16, Must(d.At(other, 0, 0)))
		release()
		assert.EqualValues(t, 18, Must(c.At(s, 0, 0)))
	})
}

func TestAnErrorSticksInARun(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		c := zeros[float32](t, s, 1, 1)
		err := s.Device().Run(t.Context(), func(s *driver.Stream) error {
			a := views.MakeMatrixFrom(s, []float32{1, 2}, 2, 1)
			first := cublas.Gemm(s, c, a, a)
			assert.Same(t, first, cublas.Gemm(s, c, a, a, cublas.TransA()))
			return nil
		})
		Refused(t, err, cublas.ErrShape, "cublas.Gemm: a is 2x1")
		assert.Zero(t, Must(c.At(s, 0, 0)))
	})
}

func TestAProductEndsTheErrorOfWhatItOverwrites(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		a, c := matrix[float32](t, s, 1, 3), zeros[float32](t, s, 1, 1)
		require.NoError(t, ops.SelectRows(s, c, a, Upload(t, s, []uint32{9})))
		require.ErrorIs(t, s.Sync(), devmem.ErrRange)
		require.NoError(t, cublas.Gemm(s, c, a, a))
		assert.EqualValues(t, 9, Must(c.At(s, 0, 0)))
	})
}

func TestTheEmulatorFindsAMissingWait(t *testing.T) {
	for name, test := range map[string]struct {
		other func(s *driver.Stream, c, a views.Matrix[float32]) error
		races bool
	}{
		"a is written": {func(s *driver.Stream, _, a views.Matrix[float32]) error { return ops.Fill(s, a.Chunk(1, 1), 1) }, true},
		"c is read": {func(s *driver.Stream, c, a views.Matrix[float32]) error {
			return ops.Copy(s, a.Chunk(2, 2), c.Chunk(0, 2))
		}, true},
		"a is read": {func(s *driver.Stream, c, a views.Matrix[float32]) error {
			return ops.Copy(s, c.Chunk(2, 2), a.Chunk(0, 2))
		}, false},
		"a gap of c too": {func(s *driver.Stream, c, _ views.Matrix[float32]) error { return ops.Fill(s, c.Chunk(2, 2), 1) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			dev := drivertest.NewGPU(t)
			s, other := Stream(t, dev), Stream(t, dev)
			c, a := zeros[float32](t, s, 4, 2), zeros[float32](t, s, 4, 2)
			require.NoError(t, s.Sync())
			g := Keep(t, Must(dev.Capture(func(s *driver.Stream) error { return cublas.Gemm(s, c.Chunk(0, 2), a.Chunk(0, 2), a.Chunk(0, 2)) })))
			require.NoError(t, g.Launch(s))
			require.NoError(t, g.Launch(s))
			require.NoError(t, test.other(other, c, a))
			if err := s.Sync(); test.races {
				Refused(t, err, driver.ErrFault, "a Wait is missing", "a matrix product", "stream_test.go")
			} else {
				require.NoError(t, err)
			}
		})
	}
}

func TestTheStrictEmulatorFindsUninitialisedOperands(t *testing.T) {
	uninit := func(s *driver.Stream) views.Matrix[float32] {
		return Must(views.NewMatrix(Keep(t, Must(devmem.AllocUninit[float32](s, 8))), 4, 2))
	}
	s := drivertest.NewGPU(t).Stream()
	a, c, d := zeros[float32](t, s, 2, 2), uninit(s), uninit(s)
	require.NoError(t, cublas.Gemm(s, c.Chunk(0, 2), a, a))
	require.NoError(t, cublas.Gemm(s, d.Chunk(0, 2), c.Chunk(0, 2), a))
	require.NoError(t, s.Sync(), "a product initialises c")
	require.NoError(t, cublas.Gemm(s, a, c.Chunk(1, 2), d.Chunk(0, 2)))
	Refused(t, s.Sync(), driver.ErrFault, "a matrix product computes with an uninitialised value: byte 8 of", "stream_test.go")

	s = drivertest.NewGPU(t).Stream()
	a = zeros[float32](t, s, 2, 2)
	require.NoError(t, cublas.Gemm(s, uninit(s).Chunk(0, 2), a, a, cublas.Scale(1, 1)))
	Refused(t, s.Sync(), driver.ErrFault, "uninitialised value: byte 0 of")
}
