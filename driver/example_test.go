package driver_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

const doublePTX = `
.version 7.0
.target sm_60
.address_size 64
.visible .entry double_each(.param .u64 data) {
	.reg .b64 %p;
	.reg .b32 %v;
	ld.param.u64 %p, [data];
	mov.u32 %v, %tid.x;
	mad.wide.u32 %p, %v, 4, %p;
	ld.u32 %v, [%p];
	add.u32 %v, %v, %v;
	st.u32 [%p], %v;
	ret;
}`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleKernel_Launch() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()
	data, err := devmem.Upload(s, []uint32{1, 2, 3})
	check(err)
	defer data.Free()

	module, err := dev.LoadModule([]byte(doublePTX))
	check(err)
	defer module.Close()
	kernel, err := module.Kernel("double_each")
	check(err)
	cfg := driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: data.Len()}}
	check(kernel.Launch(s, cfg, data))
	fmt.Println(data.Download(s))

	fmt.Println(kernel.Launch(s, cfg, float32(1)))
	// Output:
	// [2 4 6] <nil>
	// driver.Launch: kernel double_each: argument 1: got a float32 of 4 bytes, but the kernel takes a pointer or a 64-bit integer
}

func ExampleStream_Wait() {
	dev, err := driver.Default()
	check(err)
	producer := dev.Stream()
	consumer, err := dev.NewStream()
	check(err)
	defer consumer.Close()
	data, err := devmem.Alloc[int32](producer, 3)
	check(err)
	defer data.Free()

	check(data.CopyFrom(producer, []int32{7, 8, 9}))
	written, err := producer.Record()
	check(err)
	defer written.Close()
	check(consumer.Wait(written))
	fmt.Println(data.Download(consumer))
	// Output: [7 8 9] <nil>
}

func ExampleDevice_Capture() {
	dev, err := driver.Default()
	check(err)
	data, err := devmem.Upload(dev.Stream(), []uint32{1, 2, 3, 4})
	check(err)
	defer data.Free()

	graph, err := dev.Capture(func(s *driver.Stream) error {
		return devmem.Copy(s, data.Range(2, 4), data.Range(0, 2))
	})
	check(err)
	defer graph.Close()
	check(graph.Launch(dev.Stream()))
	fmt.Println(data.Download(dev.Stream()))
	// Output: [1 2 1 2] <nil>
}

func ExampleError() {
	_, err := driver.CPU().LoadModule([]byte(".version 7.0\n.target sm_60\n.entry {"))
	var failure *driver.Error
	if errors.As(err, &failure) {
		fmt.Println(failure.Code, failure.Name, errors.Is(err, driver.ErrArgument))
	}
	// Output: 218 CUDA_ERROR_INVALID_PTX true
}

func ExampleCover2D() {
	for _, size := range [][2]int{{1920, 1080}, {3, 1000}} {
		cfg := driver.Cover2D(size[0], size[1])
		fmt.Println(cfg.Grid, "blocks of", cfg.Block)
	}
	// Output:
	// {60 135 1} blocks of {32 8 1}
	// {1 16 1} blocks of {4 64 1}
}

func ExampleCover3D() {
	cfg := driver.Cover3D(100, 2, 50)
	fmt.Println(cfg.Grid, "blocks of", cfg.Block)
	// Output: {4 1 13} blocks of {32 2 4}
}

func ExampleArgs_RequireAlign() {
	s := driver.CPU().Stream()
	data, err := devmem.Upload(s, []uint32{1, 2, 3, 4, 5})
	check(err)
	defer data.Free()

	args := driver.NewLazyModule(doublePTX).Kernel("double_each", "data").Args(s)
	data.Range(1, 5).AddTo(args, driver.Write)
	args.RequireAlign(16)
	fmt.Println(args.Launch(driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 4}}))
	// Output:
	// driver.Launch: kernel double_each: argument 1 (data): the memory starts 4 bytes past a multiple of 16, the alignment of the kernel's type
}

func ExampleNewLinkedModule() {
	const header = ".version 7.0\n.target sm_60\n.address_size 64\n"
	const table = header + ".visible .const .u32 answer = 42;"
	const reader = header + `
		.extern .const .u32 answer;
		.visible .entry read(.param .u64 out) {
			.reg .b64 %p;
			.reg .b32 %v;
			ld.param.u64 %p, [out];
			ld.const.u32 %v, [answer];
			st.u32 [%p], %v;
			ret;
		}`
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()
	out, err := devmem.NewVar(s, uint32(0))
	check(err)
	defer out.Free()

	read, err := driver.NewLinkedModule(reader, table).Kernel("read").On(dev)
	check(err)
	check(read.Launch(s, driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 1}}, out))
	fmt.Println(out.Get(s))
	// Output: 42 <nil>
}
