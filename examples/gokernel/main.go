// Gokernel runs kernels that are written in Go, through the launchers that goptx wrote for them.
//
//	go run ./examples/gokernel
package main

import (
	"fmt"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

func main() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()

	x, err := devmem.Upload(s, []float32{1, 2, 3})
	check(err)
	defer x.Free()
	y, err := devmem.Upload(s, []float32{10, 20, 30})
	check(err)
	defer y.Free()

	check(Saxpy(s, y.Len(), y, 2, x))
	fmt.Println(y.Download(s))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
