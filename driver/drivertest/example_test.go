package drivertest_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

func TestRoundTrip(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		want := []int32{1, 2, 3}
		buf, err := devmem.Upload(dev.Stream(), want)
		if err != nil {
			t.Fatal(err)
		}
		defer buf.Free() // without this, the emulator fails the test
		if got, err := buf.Download(dev.Stream()); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

// Outside a test, the emulator is opened by name.
func Example() {
	dev, err := driver.Open("emu:7")
	if err != nil {
		log.Fatal(err)
	}
	other, err := dev.NewStream()
	if err != nil {
		log.Fatal(err)
	}
	buf, err := devmem.Alloc[int32](dev.Stream(), 3)
	if err != nil {
		log.Fatal(err)
	}
	if err := buf.CopyFrom(dev.Stream(), []int32{1, 2, 3}); err != nil {
		log.Fatal(err)
	}
	_, err = buf.Download(other) // does not wait for the copy
	fmt.Println(errors.Is(err, driver.ErrFault))
	// Output: true
}
