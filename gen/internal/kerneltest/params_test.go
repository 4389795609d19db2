package kerneltest

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func TestScalars(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		out := testkit.Alloc[int64](t, s, 12)
		require.NoError(t, Scalars(s, threads(1), out,
			math.MinInt32, 1<<40, -1<<41, -2, math.MaxUint32, -3, math.MaxUint16, math.MinInt64, true, 'x', 4.5, 5+6i))
		assertHolds(t, s, out, math.MinInt32, 1<<40, -1<<41, -2, math.MaxUint32, -3, math.MaxUint16, math.MinInt64, 1, 'x', 4, 6)
	})
}

func TestParametersWithAwkwardNames(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		digits := testkit.Alloc[int32](t, s, 1)
		require.NoError(t, Awkward(s, threads(1), digits, 1, 2, 3, 4, 5, 6, 7, 8, 9))
		assertHolds(t, s, digits, 12345678)
	})
}

func TestMangledKernels(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		points := upload(t, s, Point{X: 1, Y: 2}, Point{X: 3, Y: 4})
		require.NoError(t, GeometryCombine(s, threads(2), points, Point{X: 10, Y: 20}, ModeSubtract))
		assertHolds(t, s, points, Point{X: -9, Y: -18}, Point{X: -7, Y: -16})

		floats, bytes, ints := testkit.Alloc[float32](t, s, 3), testkit.Alloc[uint8](t, s, 4), upload[int32](t, s, 7)
		require.NoError(t, RepeatFloat32x2(s, threads(1), floats, 1.5))
		require.NoError(t, NegateFloat32(s, threads(1), floats))
		assertHolds(t, s, floats, -1.5, 1.5, 0)
		require.NoError(t, RepeatUint8x3(s, threads(1), bytes, 250))
		assertHolds(t, s, bytes, 250, 250, 250, 0)
		require.NoError(t, NegateInt32(s, threads(1), ints))
		assertHolds(t, s, ints, -7)

		untyped, err := devmem.Reinterpret[byte](floats)
		require.NoError(t, err)
		require.NoError(t, Hidden(s, threads(1), untyped, upload(t, s, [3]float32{1, 2, 3}, [3]float32{4, 5, 6}).ReadOnly()))
		assertHolds(t, s, floats, 6, 1.5, 0)
	})
}

func TestMemoryInsideAStruct(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		out := testkit.Alloc[int32](t, s, 3)
		require.NoError(t, WeightedSum(s, driver.Linear(3), 1000, Sum{
			Bias:  7,
			Terms: [2]Term{{10, upload[int32](t, s, 1, 2, 3)}, {-1, upload[int32](t, s, 0, 4, 5, 6).Range(1, 4).ReadOnly()}},
			Out:   views.NewVector(out),
		}))
		assertHolds(t, s, out, 1007+10-4, 1007+20-5, 1007+30-6)
	})
}

func TestAddressesInDeviceMemory(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		out, values := testkit.Alloc[int32](t, s, 1), upload[int32](t, s, 1, 2, 3)
		cfg := threads(1)
		cfg.Uses = []driver.Arg{values}
		require.NoError(t, Follow(s, cfg, out, upload(t, s, TermRaw{Weight: 10, Values: values.Ptr()}), upload(t, s, values.Ptr())))
		assertHolds(t, s, out, 23)
	})
}

func TestSubstitutedTypes(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		elements := upload(t, s, Element{1, 2}, Element{3, 4})
		require.NoError(t, AddLimb(s, threads(2), elements, ParamsSettings{Limb: 2, Addend: Element{7, 10}}, 100*time.Nanosecond))
		assertHolds(t, s, elements, Element{1, 112}, Element{3, 114})
	})
}

func TestVariables(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		weights, err := WeightsVar(s.Device())
		require.NoError(t, err)
		calls, err := StatsCallsVar(s.Device())
		require.NoError(t, err)
		require.NoError(t, weights.CopyFrom(s, []float32{1, 2, 3}))
		require.NoError(t, calls.CopyFrom(s, []uint32{7}))

		x := upload[float32](t, s, 0, 1, 10)
		require.NoError(t, Polynomial(s, threads(3), x))
		assertHolds(t, s, x, 1, 6, 321)
		assertHolds(t, s, calls, 10)
	})
}

func TestEachDeviceLoadsItsOwnModule(t *testing.T) {
	devs := drivertest.NewGPUs(t, 2)
	s := devs[1].Stream()
	require.NoError(t, Polynomial(s, threads(3), testkit.Alloc[float32](t, s, 3)))
	for i, want := range []uint32{40, 43} {
		calls, err := StatsCallsVar(devs[i])
		require.NoError(t, err)
		assertHolds(t, devs[i].Stream(), calls, want)
	}
}

func TestLaunchersFromBarePTX(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		out := testkit.Alloc[float32](t, s, 2)
		require.NoError(t, BareShiftFloat32(s, threads(2), out, upload[float32](t, s, 1, 2, 3), 1, 10, 4, [4]byte{2: 100}))
		assertHolds(t, s, out, 124, 134)

		bytes := testkit.Alloc[byte](t, s, 3)
		require.NoError(t, BarePoke(s, threads(1), bytes, 1, 65))
		assertHolds(t, s, bytes, 0, 65, 0)
	})
}

func TestLauncherRefusesBadArguments(t *testing.T) {
	devs := drivertest.NewGPUs(t, 2)
	s, one := devs[0].Stream(), threads(1)
	ints, longs := upload[int32](t, s, 1), testkit.Alloc[int64](t, s, 12)
	freed, err := devmem.Alloc[int32](s, 1)
	require.NoError(t, err)
	require.NoError(t, freed.Free())
	scalars := func(n, bytes int) error { return Scalars(s, one, longs, n, bytes, 0, 0, 0, 0, 0, 0, false, 0, 0, 0) }
	sum := func(values, out devmem.Mem[int32]) error {
		return WeightedSum(s, one, 0, Sum{Terms: [2]Term{{1, ints}, {1, values}}, Out: views.NewVector(out)})
	}

	for name, tt := range map[string]struct {
		err, kind error
		want      string
	}{
		"an int past 32 bits":   {scalars(1<<31, 0), driver.ErrArgument, "argument 2 (n): 2147483648"},
		"a negative size_t":     {scalars(0, -1), driver.ErrArgument, "argument 3 (bytes): -1"},
		"read-only memory":      {NegateInt32(s, one, ints.ReadOnly()), devmem.ErrReadOnly, "argument 1 (x)"},
		"nil memory":            {NegateInt32(s, one, nil), driver.ErrArgument, "argument 1 (x)"},
		"a bad range":           {NegateInt32(s, one, ints.Range(0, 2)), devmem.ErrRange, "argument 1 (x)"},
		"another device":        {NegateInt32(devs[1].Stream(), one, ints), driver.ErrWrongDevice, "argument 1 (x)"},
		"no stream":             {NegateInt32(nil, one, ints), driver.ErrArgument, "stream"},
		"freed, in a struct":    {sum(freed, ints), devmem.ErrFreed, "argument 2 (sum)"},
		"nil, in a struct":      {sum(nil, ints), driver.ErrArgument, "argument 2 (sum)"},
		"a read-only view":      {sum(ints, ints.ReadOnly()), devmem.ErrReadOnly, "argument 2 (sum)"},
		"past the launch bound": {Awkward(s, threads(33), ints, 0, 0, 0, 0, 0, 0, 0, 0, 0), driver.ErrArgument, "at most 32"},
	} {
		assert.ErrorIs(t, tt.err, tt.kind, name)
		assert.ErrorContains(t, tt.err, tt.want, name)
	}
	require.NoError(t, s.Sync())
	assert.Empty(t, drivertest.Launched(devs[0]))
}
