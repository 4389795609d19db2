// Image reads a PNG or JPEG, transposes it, pads it with transparent pixels and writes a PNG.
//
// Usage:
//
//	go run ./examples/image [-multiple N] IN.png|IN.jpg OUT.png
package main

import (
	"flag"
	"fmt"
	"image"
	"image/color"
	"log"
	"os"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// maxMultiple keeps a small image from being padded to one past maxPixels.
const maxMultiple = 1 << 13

func main() {
	log.SetFlags(0)
	multiple := flag.Int("multiple", 64, "pad the width and the height to multiples of `N`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Image transposes an image and pads it.\n\nUsage: image [-multiple N] IN.png|IN.jpg OUT.png")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	dev, err := driver.Default()
	if err != nil {
		log.Fatal(err)
	}
	size, err := run(dev.Stream(), flag.Arg(0), flag.Arg(1), *multiple)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("wrote %s, %dx%d pixels, made on %v\n", flag.Arg(1), size.X, size.Y, dev)
}

// run returns the size of the image that it wrote.
func run(s *driver.Stream, in, out string, multiple int) (size image.Point, err error) {
	if multiple < 1 || multiple > maxMultiple {
		return size, fmt.Errorf("-multiple is %d, want 1 to %d", multiple, maxMultiple)
	}
	src, err := load(in)
	if err != nil {
		return size, err
	}
	from := src.Bounds().Size()
	size = image.Pt(from.Y+multiple-1, from.X+multiple-1).Div(multiple).Mul(multiple)
	if err := checkSize("the padded image", size); err != nil {
		return size, err
	}

	// An element is any Go type without pointers: here, a pixel of 8 or of 4 bytes.
	switch src.ColorModel() {
	case color.RGBA64Model, color.NRGBA64Model, color.Gray16Model:
		plain, dst := image.NewNRGBA64(src.Bounds()), image.NewNRGBA64(image.Rectangle{Max: size})
		convert(plain, src)
		if err := transposeAndPad[[8]byte](s, dst.Pix, size, plain.Pix, from); err != nil {
			return size, err
		}
		return size, save(out, dst)
	}
	plain, dst := image.NewNRGBA(src.Bounds()), image.NewNRGBA(image.Rectangle{Max: size})
	convert(plain, src)
	if err := transposeAndPad[[4]byte](s, dst.Pix, size, plain.Pix, from); err != nil {
		return size, err
	}
	return size, save(out, dst)
}

// transposeAndPad makes the pixels of dst from those of src.
func transposeAndPad[Pixel any](s *driver.Stream, dst []byte, dstSize image.Point, src []byte, srcSize image.Point) error {
	data, err := devmem.Upload(s, src)
	if err != nil {
		return err
	}
	defer data.Free()
	pixels, err := devmem.Reinterpret[Pixel](data)
	if err != nil {
		return err
	}
	// An image lies row by row and a matrix column by column, so the image's width is the matrix's rows.
	original, err := views.NewMatrix(pixels, srcSize.X, srcSize.Y)
	if err != nil {
		return err
	}
	padded, result, err := views.AllocMatrix[Pixel](s, dstSize.X, dstSize.Y)
	if err != nil {
		return err
	}
	defer result.Free()

	if err := ops.TransposePad(s, padded, original); err != nil {
		return err
	}
	resultBytes, err := devmem.Reinterpret[byte](result)
	if err != nil {
		return err
	}
	return resultBytes.CopyTo(s, dst)
}
