package main

import (
	"slices"
	"testing"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

func TestScaleAndAdd(t *testing.T) {
	t.Setenv("PURECUDA_STRICT", "1")
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, n := range []int{0, 1, 1000} {
			x, y, want := make([]float32, n), make([]float32, n), make([]float32, n)
			for i := range n {
				x[i], y[i], want[i] = float32(i), 7, float32(3*i+7)
			}
			got, err := scaleAndAdd(dev.Stream(), 3, x, y)
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("n = %d: got %v and error %v, want %v", n, got, err, want)
			}
		}
	})
}
