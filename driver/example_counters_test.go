package driver_test

import (
	"expvar"
	"fmt"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

func ExampleDevice_Counters() {
	dev, err := driver.Default()
	check(err)
	if expvar.Get("gpu") == nil {
		expvar.Publish("gpu", expvar.Func(func() any { return dev.Counters() }))
	}

	before := dev.Counters()
	x, err := devmem.Upload(dev.Stream(), []float32{1, 2, 3})
	check(err)
	defer x.Free()
	fmt.Println(dev.Counters().BytesToDevice - before.BytesToDevice)
	// Output: 12
}
