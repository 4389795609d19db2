// Gnark runs gnark-crypto's field and curve arithmetic on the GPU, unchanged. It is a module of its own,
// set up as yours would be.
//
//	cd examples/gnark && go run .
package main

import (
	"fmt"
	"log"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

func main() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()

	x, err := devmem.Upload(s, []fr.Element{fr.NewElement(3), fr.NewElement(1 << 40)})
	check(err)
	defer x.Free()

	check(Multiply(s, x.Len(), x, x, x))
	squares, err := x.Download(s)
	check(err)
	fmt.Println(&squares[0], &squares[1])
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
