// Quickstart transposes a small matrix and pads it, on the GPU if there is one and otherwise on the CPU.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func main() {
	log.SetFlags(0)
	dev, err := driver.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("running on %v (%s)\n", dev, dev.Properties().Name)
	if err := run(os.Stdout, dev.Stream()); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, s *driver.Stream) error {
	// Matrices are column-major: these are three columns of two.
	data, err := devmem.Upload(s, []float32{1, 4, 2, 5, 3, 6})
	if err != nil {
		return err
	}
	defer data.Free()
	src, err := views.NewMatrix(data, 2, 3)
	if err != nil {
		return err
	}

	padded, result, err := views.AllocMatrix[float32](s, 4, 4)
	if err != nil {
		return err
	}
	defer result.Free()

	// Operations are enqueued on the stream, and run in order.
	if err := ops.TransposePad(s, padded, src); err != nil {
		return err
	}

	if err := show(w, s, "source", src); err != nil {
		return err
	}
	return show(w, s, "transposed and padded", padded)
}

// show waits for the stream, and prints a matrix row by row.
func show(w io.Writer, s *driver.Stream, title string, m views.Matrix[float32]) error {
	host, err := m.Download(s)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s, %dx%d:\n", title, m.Rows(), m.Cols())
	for i := range m.Rows() {
		for j := range m.Cols() {
			fmt.Fprintf(w, "%3g", host[i+j*m.Rows()])
		}
		fmt.Fprintln(w)
	}
	return nil
}
