package devmem_test

import (
	"context"
	"fmt"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleUpload() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()

	buf, err := devmem.Upload(s, []float32{1, 2, 3, 4})
	check(err)
	middle := buf.Range(1, 3)
	fmt.Println(middle.Download(s))

	check(buf.Free())
	fmt.Println(middle.Err())
	// Output:
	// [2 3] <nil>
	// its 16 bytes of device memory were freed
}

func ExamplePinned() {
	dev, err := driver.Default()
	check(err)
	s, ctx := dev.Stream(), context.Background()
	buf, err := devmem.Upload(s, []int32{5, 6, 7})
	check(err)
	defer buf.Free()

	pinned, err := devmem.AllocPinned[int32](dev, buf.Len())
	check(err)
	defer pinned.Free()
	check(devmem.Copy(s, pinned, buf)) // returns at once
	host, err := pinned.Host(ctx)      // waits for that copy
	check(err)
	fmt.Println(host)
	// Output: [5 6 7]
}

func ExampleMirror() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()

	m, err := devmem.NewMirror([]int32{1, 2, 3})
	check(err)
	defer m.Free()
	onDevice, err := m.Write(s) // uploads; the host's copy is now stale
	check(err)
	check(onDevice.Range(0, 1).CopyFrom(s, []int32{100}))
	fmt.Println(m.ReadHost()) // downloads, and ends onDevice
	fmt.Println(onDevice.Err())
	// Output:
	// [100 2 3] <nil>
	// this slice of a Mirror ended when the Mirror was used on the host; ask the Mirror for a new one
}
