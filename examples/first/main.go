// First is the smallest whole program: it transposes a 2x3 matrix.
package main

import (
	"fmt"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func main() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()

	in, err := devmem.Upload(s, []float32{1, 2, 3, 4, 5, 6})
	check(err)
	defer in.Free()
	src, err := views.NewMatrix(in, 2, 3)
	check(err)
	dst, out, err := views.AllocMatrix[float32](s, 3, 2)
	check(err)
	defer out.Free()

	check(ops.Transpose(s, dst, src))
	fmt.Println(out.Download(s))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
