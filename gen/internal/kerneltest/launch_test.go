package kerneltest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// docs/kernels.md quotes the functions here that are not tests.

func applyFormula(s *driver.Stream, caller, formula []byte, values devmem.Mem[float32]) error {
	module, err := s.Device().LoadModule(caller, driver.LinkWith(formula))
	if err != nil {
		return err
	}
	defer module.Close() // takes effect once the launch has ended

	offset, err := devmem.Global[float32](module, "offset")
	if err != nil {
		return err
	}
	if err := offset.CopyFrom(s, []float32{0.5}); err != nil {
		return err
	}
	apply, err := module.Kernel("apply")
	if err != nil {
		return err
	}
	return apply.Launch(s, driver.Linear(values.Len()), values.Len(), values)
}

func TestLinkAndLaunchByHand(t *testing.T) {
	caller, err := os.ReadFile("testdata/caller.ptx")
	require.NoError(t, err)
	formula, err := os.ReadFile("testdata/formula.ptx")
	require.NoError(t, err)
	onEach(t, func(t *testing.T, s *driver.Stream) {
		values := upload[float32](t, s, 1, 2, 3)
		require.NoError(t, applyFormula(s, caller, formula, values))
		assertHolds(t, s, values, 1.5, 4.5, 9.5)
	})
}

func fillDevice(dev *driver.Device) (driver.LaunchConfig, error) {
	kernel, err := rotateKernel.On(dev)
	if err != nil {
		return driver.LaunchConfig{}, err
	}
	threads, blocks, err := kernel.SuggestBlockSize(0)
	return driver.LaunchConfig{Grid: driver.Dim3{X: blocks}, Block: driver.Dim3{X: threads}, Cooperative: true}, err
}

func TestCooperativeLaunch(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		cfg, err := fillDevice(s.Device())
		require.NoError(t, err)
		start := sequence(cfg.Grid.X)
		values := upload(t, s, start...)
		err = Rotate(s, cfg, values)
		if !s.Device().Properties().Cooperative {
			require.ErrorIs(t, err, driver.ErrUnsupported)
			return
		}
		require.NoError(t, err)
		assertHolds(t, s, values, append(start[1:], 0)...)
	})
}

func swapInClusters(s *driver.Stream, values devmem.Mem[int32]) error {
	cfg := driver.LaunchConfig{Grid: driver.Dim3{X: values.Len()}, Block: driver.Dim3{X: 1}, Cluster: driver.Dim3{X: 2}}
	return SwapPairs(s, cfg, values)
}

func TestClusterLaunch(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		values := upload(t, s, sequence(6)...)
		err := swapInClusters(s, values)
		switch dev := s.Device(); {
		case dev.Properties().Clusters:
			require.NoError(t, err)
			assertHolds(t, s, values, 1, 0, 3, 2, 5, 4)
		case dev.Kind() == driver.KindCUDA:
			assert.Error(t, err, "an older GPU does not load the module")
		default:
			assert.ErrorIs(t, err, driver.ErrUnsupported)
		}
	})
}

func TestLaunchersAllocateNothing(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		// The interpreter allocates, so there the launches stop just short of it.
		cfg := threads(1)
		if s.Device().Kind() != driver.KindCUDA {
			cfg.Grid.X = 0
		}
		ints, doubles, mixed := testkit.Alloc[int32](t, s, 6), testkit.Alloc[float64](t, s, 64), testkit.Alloc[Mixed](t, s, 2)
		vector, out := views.NewVector(ints), views.NewVector(testkit.Alloc[int32](t, s, 6))
		array, err := views.NewArray(ints, views.RowMajor, 2, 3)
		require.NoError(t, err)
		planar, err := views.NewPlanar(ints, 2, 1, 3)
		require.NoError(t, err)
		otherPlanar, err := views.NewPlanar(out.Slice(), 2, 1, 3)
		require.NoError(t, err)
		union := tagged(t, s, 2, int16(0), 0.0, [3]int32{})
		sum := Sum{Terms: [2]Term{{1, ints}, {2, ints.ReadOnly()}}, Out: out}

		for name, launch := range map[string]func() error{
			"a slice":            func() error { return NegateInt32(s, cfg, ints.Range(1, 2)) },
			"a struct":           func() error { return SpellOut(s, cfg, doubles, Mixed{}, mixed) },
			"memory in a struct": func() error { return WeightedSum(s, cfg, 1, sum) },
			"a Matrix":           func() error { return NumberMatrix(s, cfg, vector.Matrix()) },
			"descriptors":        func() error { return TileAdd(s, cfg, out.PtrAndStride(), 6, 1, vector.Wrapping()) },
			"an Array":           func() error { return NumberArray(s, cfg, array) },
			"a Planar":           func() error { return RotateLimbs(s, cfg, otherPlanar, planar) },
			"a Tagged":           func() error { return TagByIndex(s, cfg, union) },
		} {
			allocs := testing.AllocsPerRun(20, func() { err = launch() })
			require.NoError(t, err, name)
			if !dltest.Race() {
				assert.Zero(t, allocs, name)
			}
		}
		require.NoError(t, s.Sync())
	})
}

func TestPreloadLeavesNothingToLoad(t *testing.T) {
	dev := drivertest.NewGPU(t)
	require.NoError(t, PreloadBare(t.Context(), dev))
	calledDriver := drivertest.WithFailure(dev, 1, func() {
		_, err := bareModule.On(dev)
		assert.NoError(t, err)
	})
	assert.False(t, calledDriver)
}
