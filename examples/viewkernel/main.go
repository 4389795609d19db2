// Viewkernel runs a kernel that takes matrices: heat spreads over a plate whose edges keep their temperature.
// The kernel, in heat.cu, gets the inside of the plate as a view, and knows nothing of its stride.
//
//	go run ./examples/viewkernel
package main

//go:generate go run github.com/purecuda/purecuda/gen -nvcc ../../tools/nvcc.sh heat.cu

import (
	"fmt"
	"log"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/views"
)

func main() {
	const rows, cols, steps = 7, 9, 20
	dev, err := driver.Default()
	if err != nil {
		log.Fatal(err)
	}
	plate := make([]float32, rows*cols)
	for i := range rows {
		plate[i] = 100 // the first column
	}
	if err := simulate(dev.Stream(), plate, rows, cols, Material{Vertical: 0.125, Horizontal: 0.25}, steps); err != nil {
		log.Fatal(err)
	}
	for i := range rows {
		for j := range cols {
			fmt.Printf("%4.0f", plate[i+j*rows])
		}
		fmt.Println()
	}
}

// simulate advances the temperatures in plate, which is column-major, by that many steps.
func simulate(s *driver.Stream, plate []float32, rows, cols int, material Material, steps int) error {
	var plates [2]views.Matrix[float32]
	for k := range plates {
		m, buf, err := views.AllocMatrix[float32](s, rows, cols)
		if err != nil {
			return err
		}
		defer buf.Free()
		if err := m.CopyFrom(s, plate); err != nil {
			return err
		}
		plates[k] = m
	}

	now, next := plates[0], plates[1]
	for range steps {
		inside := next.Range(1, rows-1, 1, cols-1)
		if err := Diffuse(s, driver.Linear(inside.Rows()*inside.Cols()), inside, now.ReadOnly(), material); err != nil {
			return err
		}
		now, next = next, now
	}
	return now.CopyTo(s, plate)
}
