package bench

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/optable/verify"
	_ "github.com/purecuda/purecuda/internal/testing/strict" // every emulated GPU is strict
)

func newRunner(t *testing.T, dev *driver.Device, calls int) *Runner {
	r := NewRunner(dev, calls)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

// The plans and packages ops and algo were written apart, so each tests the other.
func TestEveryCaseIsRight(t *testing.T) {
	all, err := cases.Builtin()
	require.NoError(t, err)
	all = slices.Concat(all, cases.OfLayout(optable.Large.Sweep(60, 1)), cases.AlgorithmSweep(40, 1, optable.Large))
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		scale := map[driver.Kind]float64{driver.KindEmulated: 2e-6, driver.KindCPU: 1e-4, driver.KindCUDA: 1e-2}[dev.Kind()]
		r := newRunner(t, dev, 1)
		for _, c := range all {
			c = c.Scaled(scale)
			result, err := r.Run(t.Context(), c)
			require.NoError(t, err, "%+v", c)
			assert.Equal(t, c.Name, result.Name)
			assert.Positive(t, min(result.Micros, result.Floor), c.Name)
		}
	})
}

var square = optable.Case{Op: optable.Transpose, Elem: 4, Rows: 9, Cols: 9}

func TestWrongOperationIsCaught(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		plan, err := square.Plan()
		require.NoError(t, err)
		j := job{Case: square, plan: plan, s: dev.Stream()}
		require.NoError(t, newRunner(t, dev, 1).prepare(&j))
		assert.ErrorIs(t, j.check(t.Context(), func() error { return nil }), verify.ErrWrong)
		j.Op = optable.Copy
		assert.ErrorContains(t, j.check(t.Context(), j.call()), "wrong result: element [1 0] is ")
	})
}

func TestTimeIsTheMedianRound(t *testing.T) {
	calls := 0
	micros, err := newRunner(t, driver.CPU(), Calls).time(t.Context(), func() error {
		if calls++; calls%Calls == 0 && calls <= 3*Calls { // three rounds of the five are slow
			time.Sleep(Calls * time.Millisecond)
		}
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, 2+5*10, calls)
	assert.GreaterOrEqual(t, micros, 1000.0)
}

func TestMemoryIsGivenUpWhenShort(t *testing.T) {
	r := newRunner(t, drivertest.NewGPU(t, drivertest.MemoryLimit(100_000)), 1)
	require.NoError(t, r.reserve(10_000, 70_000))
	require.NoError(t, r.reserve(70_000, 10_000))

	result, err := r.Run(t.Context(), cases.Case{Case: square.Scaled(1000)})
	assert.ErrorIs(t, err, driver.ErrOutOfMemory)
	assert.False(t, result.Measured())
	_, err = r.Run(t.Context(), cases.Case{Case: square})
	assert.NoError(t, err)
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := newRunner(t, drivertest.NewGPU(t), 1).Run(ctx, cases.Case{Case: square})
	assert.ErrorIs(t, err, context.Canceled)
}
