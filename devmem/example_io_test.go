package devmem_test

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

func ExampleCopyFromReader() {
	dev, err := driver.Default()
	check(err)
	s, file := dev.Stream(), strings.NewReader("eleven byte")

	buf, err := devmem.Alloc[byte](s, 16)
	check(err)
	defer buf.Free()
	n, err := devmem.CopyFromReader(s, buf, file)
	fmt.Println(n, err)
	// Output: 11 devmem.CopyFromReader: after 11 of 16 bytes: unexpected EOF
}

func ExampleCopyToWriter() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()
	buf, err := devmem.Upload(s, []byte("from the device\n"))
	check(err)
	defer buf.Free()

	_, err = devmem.CopyToWriter(s, os.Stdout, buf)
	check(err)
	// Output: from the device
}

func ExampleAllocations() {
	dev, err := driver.Default()
	check(err)
	check(devmem.TrackAllocations(dev, true))
	buf, err := devmem.Alloc[float32](dev.Stream(), 100)
	check(err)
	defer buf.Free()
	check(devmem.TrackAllocations(dev, false))

	live, err := devmem.Allocations(dev)
	check(err)
	newest := live[len(live)-1]
	fmt.Println(newest.Bytes, newest.Call, path.Base(newest.File))
	// Output: 400 devmem.Alloc example_io_test.go
}
