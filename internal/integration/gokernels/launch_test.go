package gokernels

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func TestRefusedLaunchWritesNothing(t *testing.T) {
	const n = 20_000 // a reduction of several blocks
	each(t, func(t *testing.T, s *driver.Stream) {
		ones := slices.Repeat([]float32{1}, n)
		x, freed, closed := Upload(t, s, ones).Slice(), Alloc[float32](t, s, n), Stream(t, s.Device())
		require.NoError(t, freed.Free())
		require.NoError(t, closed.Close())
		m, foreign := Must(views.NewMatrix(x, 100, 200)), Alloc[float32](t, drivertest.NewGPU(t).Stream(), n)
		one := driver.LaunchConfig{Grid: driver.Dim3{X: 1}}
		for _, c := range []struct {
			err, kind error
			text      string
		}{
			{Saxpy(s, n, x.ReadOnly(), 1, x), devmem.ErrReadOnly, "kernel Saxpy: y: "},
			{Saxpy(s, 0, x, 1, freed), devmem.ErrFreed, "kernel Saxpy: x: "},
			{Saxpy(s, n, x, 1, nil), driver.ErrArgument, "x: the memory is nil"},
			{Saxpy(s, n, x, 1, x.Range(0, n+1)), devmem.ErrRange, "x: "},
			{Saxpy(s, n, x, 1, foreign), driver.ErrWrongDevice, "x: "},
			{Saxpy(s, -1, x, 1, x), driver.ErrArgument, "-1, which is negative"},
			{Visit(s, math.MaxInt, 2, 1, nil, 0, 0), driver.ErrArgument, "overflows"},
			{Saxpy(nil, n, x, 1, x), driver.ErrArgument, "the stream is nil"},
			{Saxpy(closed, n, x, 1, x), driver.ErrClosed, "closed"},
			{Dot(nil, x, n, x, x), driver.ErrArgument, "the stream is nil"},
			{Dot(closed, x, n, x, x), driver.ErrClosed, "closed"},
			{Dot(s, x.Range(0, 0), n, x, x), devmem.ErrRange, "dst: it has 0 elements"},
			{Dot(s, x.ReadOnly(), 0, x, x), devmem.ErrReadOnly, "dst: "},
			{Dot(s, x.ReadOnly(), n, x, x), devmem.ErrReadOnly, "dst: "},
			{Dot(s, x, -1, x, x), driver.ErrArgument, "negative"},
			{Dot(s, x, n, x, freed), devmem.ErrFreed, "y: "},
			{FetchBitsUint32(s, 1, Alloc[uint32](t, s, 2), nil), devmem.ErrRange, "words: it has 2 elements, but the kernel needs 3"},
			{Turn(s, one, m.ReadOnly(), m), devmem.ErrReadOnly, "dst: "},
			{Turn(s, one, m, nil), driver.ErrArgument, "src: the view is nil"},
			{Turn(s, one, m, m.Chunk(0, 101)), devmem.ErrRange, "src: "},
			{Turn(nil, one, m, m), driver.ErrArgument, "the stream is nil"},
			{Turn(s, line(1, 256), m, m), driver.ErrArgument, "requires 32x8x1"},
			{Turn(s, line(-1, 0), m, m), driver.ErrArgument, "grid is -1x1x1"},
			{Strides(s, one, Alloc[int32](t, s, 1), Alloc[int32](t, s, 1)), driver.ErrArgument, "block is 0x1x1"},
			{Turn(s, driver.LaunchConfig{Grid: one.Grid, SharedBytes: 1 << 20}, m, m), driver.ErrArgument, "shared memory"},
			{Turn(s, driver.LaunchConfig{Grid: driver.Dim3{X: 1 << 20}, Cooperative: true}, m, m), driver.ErrArgument, "cooperative"},
		} {
			Refused(t, c.err, c.kind, c.text)
		}
		assert.NoError(t, Turn(s, driver.LaunchConfig{}, m, m))
		assert.Equal(t, ones, Must(x.Download(s)))
	})
}

func TestGraphReplaysLoopsReductionsAndThreads(t *testing.T) {
	const n = 20_000
	each(t, func(t *testing.T, s *driver.Stream) {
		ones, y, sum := Upload(t, s, slices.Repeat([]float32{1}, n)), Alloc[float32](t, s, n), Alloc[float32](t, s, 1)
		counts := Alloc[int32](t, s, 2)
		graph := Keep(t, Must(s.Device().Capture(func(s *driver.Stream) error {
			require.NoError(t, Saxpy(s, n, y, 2, ones))
			require.NoError(t, Dot(s, sum, n, y, ones))
			return Strides(s, line(3, 32), counts, devmem.Slice[int32]{})
		})))
		for turn := 1; turn <= 3; turn++ {
			require.NoError(t, graph.Launch(s))
			assert.Equal(t, []any{float32(2 * n * turn), int32(turn)}, []any{only(s, sum), only(s, counts)})
		}
	})
}

func TestGraphReportsEachPanicToTheStreamThatLaunchedIt(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		y := Alloc[float32](t, s, 10)
		graph := Keep(t, Must(s.Device().Capture(func(s *driver.Stream) error { return Saxpy(s, 11, y, 2, y) })))
		other := Stream(t, s.Device())
		for _, on := range []*driver.Stream{s, other, other} {
			require.NoError(t, graph.Launch(on))
			Refused(t, on.Sync(), driver.ErrPanic, "index 10: ")
			assert.NoError(t, s.Sync())
		}
	})
}

func TestOnlyTheCPURunsTheGoFunction(t *testing.T) {
	dev := drivertest.NewGPU(t)
	y := Alloc[float32](t, dev.Stream(), 1)
	require.NoError(t, Saxpy(dev.Stream(), 1, y, 1, y))
	require.NoError(t, dev.Stream().Sync())
	assert.Equal(t, []string{"Saxpy"}, drivertest.Launched(dev))
}

func TestReductionSurvivesEachFailingDriverCall(t *testing.T) {
	const n = 5000
	for call, failed := 1, true; failed; call++ {
		dev := drivertest.NewGPU(t)
		s := Stream(t, dev)
		sum, ones := Alloc[float32](t, s, 1), Upload(t, s, slices.Repeat([]float32{1}, n))
		var err error
		failed = drivertest.WithFailure(dev, call, func() { err = Dot(s, sum, n, ones, ones) })
		require.True(t, failed || err == nil, err)
		require.NoError(t, Dot(s, sum, n, ones, ones), call)
		require.Equal(t, float32(n), only(s, sum), call)
	}
}

// The emulator's own launch allocates, so there the launchers are given nothing to do.
func TestLaunchersAllocateNothing(t *testing.T) {
	check := func(t *testing.T, dev *driver.Device, n int) {
		s := Stream(t, dev)
		x, sum, m := Alloc[float32](t, s, 1<<16), Alloc[float32](t, s, 1), newMatrix[uint32](t, s, 4, 4)
		out, word, got, column := Alloc[float64](t, s, 4), Alloc[uint16](t, s, 1), newMatrix[[8]uint32](t, s, 4, 4), views.NewVector(x)
		array := m.Array(views.RowMajor)
		launches := map[string]func() error{
			"loop": func() error { return Saxpy(s, n, x, 2, x.Slice()) },
			"values": func() error {
				return EveryParameter(s, n, out, 1, struct{}{}, Settings{}, word, false, x, devmem.Slice[struct{}]{})
			},
			"views":   func() error { return ReadViews(s, n, n, got, m, array, m.Wrapping(), m.PtrAndStride()) },
			"threads": func() error { return Turn(s, driver.LaunchConfig{Grid: driver.Dim3{X: n}}, column, column.Chunk(0, 0)) },
		}
		if n > 0 {
			launches["reduction"] = func() error { return Dot(s, sum, x.Len(), x, x) }
		}
		for name, launch := range launches {
			require.NoError(t, launch(), name)
			if allocs := testing.AllocsPerRun(20, func() { _ = launch() }); !dltest.Race() {
				assert.Zero(t, allocs, name)
			}
		}
		require.NoError(t, s.Sync())
	}
	t.Run("emu", func(t *testing.T) { check(t, drivertest.NewGPU(t), 0) })
	t.Run("cuda", func(t *testing.T) { check(t, drivertest.RealGPU(t), 1) })
}

func TestInARunTheFirstErrorSticksAndPanicsAreReturned(t *testing.T) {
	const n = 5000
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		run := func(f func(s *driver.Stream, sum, ones devmem.Slice[float32])) error {
			return dev.Run(t.Context(), func(s *driver.Stream) error {
				f(s, devmem.Make[float32](s, 1), devmem.MakeFrom(s, slices.Repeat([]float32{1}, n)))
				return nil
			})
		}
		assert.NoError(t, run(func(s *driver.Stream, sum, ones devmem.Slice[float32]) {
			require.NoError(t, Dot(s, sum, n, ones, ones))
			assert.Equal(t, float32(n), Must(sum.At(s, 0)))
		}))
		Refused(t, run(func(s *driver.Stream, sum, ones devmem.Slice[float32]) {
			_ = Saxpy(s, -1, ones, 1, ones)
			Refused(t, Dot(s, sum, n, ones, ones), driver.ErrArgument, "kernel Saxpy")
		}), driver.ErrArgument, "kernel Saxpy")
		Refused(t, run(func(s *driver.Stream, sum, ones devmem.Slice[float32]) {
			require.NoError(t, Dot(s, sum, n+1, ones, ones))
		}), driver.ErrPanic, "index 5000")
	})
}
