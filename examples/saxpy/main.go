package main

import (
	"fmt"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

func main() {
	dev, err := driver.Default()
	if err != nil {
		log.Fatal(err)
	}
	sum, err := scaleAndAdd(dev.Stream(), 2, []float32{1, 2, 3}, []float32{10, 20, 30})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum, "on", dev)
}

// scaleAndAdd returns a*x + y.
func scaleAndAdd(s *driver.Stream, a float32, x, y []float32) ([]float32, error) {
	if len(x) != len(y) {
		return nil, fmt.Errorf("x has %d elements and y has %d", len(x), len(y))
	}
	dx, err := devmem.Upload(s, x)
	if err != nil {
		return nil, err
	}
	defer dx.Free()
	dy, err := devmem.Upload(s, y)
	if err != nil {
		return nil, err
	}
	defer dy.Free()

	if err := Saxpy(s, driver.Linear(len(x)), len(x), a, dx, dy); err != nil {
		return nil, err
	}
	return dy.Download(s)
}
