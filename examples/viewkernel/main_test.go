package main

import (
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/views"
)

func TestSimulate(t *testing.T) {
	const rows, cols, steps = 23, 17, 3
	material := Material{Vertical: 0.125, Horizontal: 0.25}
	start := make([]float32, rows*cols)
	for n := range start {
		start[n] = float32(n * n % 101)
	}
	// Every value is a small multiple of 1/512, so nothing is rounded.
	want := slices.Clone(start)
	for range steps {
		old := slices.Clone(want)
		for j := 1; j < cols-1; j++ {
			for n := j*rows + 1; n < (j+1)*rows-1; n++ {
				want[n] += material.Vertical*(old[n-1]+old[n+1]-2*old[n]) + material.Horizontal*(old[n-rows]+old[n+rows]-2*old[n])
			}
		}
	}

	t.Setenv("PURECUDA_STRICT", "1")
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		plate := slices.Clone(start)
		require.NoError(t, simulate(dev.Stream(), plate, rows, cols, material, steps))
		assert.Equal(t, want, plate)
	})
}

// A fault is sticky, so this test has an emulated GPU to itself.
func TestMissingBorderFailsABoundsCheck(t *testing.T) {
	s := drivertest.NewGPU(t, drivertest.Strict(), drivertest.AllowLeaks(), drivertest.Output(io.Discard)).Stream()
	m, _, err := views.AllocMatrix[float32](s, 3, 3)
	require.NoError(t, err)
	require.NoError(t, Diffuse(s, driver.Linear(1), m.Range(0, 1, 0, 1), m.Range(1, 3, 0, 3), Material{}))
	err = s.Sync()
	require.ErrorIs(t, err, driver.ErrFault)
	assert.ErrorContains(t, err, "[0:3, 0:3] is out of range for a 2x3 Matrix")
}
