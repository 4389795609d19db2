package main

import (
	"slices"
	"testing"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

func TestSaxpy(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x, err := devmem.Upload(s, []float32{1, 2, 3})
		if err != nil {
			t.Fatal(err)
		}
		defer x.Free()
		if err := Saxpy(s, x.Len(), x, 2, x); err != nil {
			t.Fatal(err)
		}
		if got, err := x.Download(s); err != nil || !slices.Equal(got, []float32{3, 6, 9}) {
			t.Errorf("got %v and error %v", got, err)
		}
	})
}
