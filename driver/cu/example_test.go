package cu_test

import (
	"fmt"

	"github.com/purecuda/purecuda/driver/cu"
)

func Example() {
	if err := cu.Load(); err != nil {
		fmt.Println(err)
		return
	}
	if r := cu.Init(0); r != cu.Success {
		fmt.Println("cuInit:", r)
		return
	}
	var bytes uint64
	if r := cu.DeviceTotalMemV2(&bytes, 0); r != cu.Success {
		fmt.Println("cuDeviceTotalMem_v2:", r)
		return
	}
	fmt.Println("the first GPU has", bytes>>20, "MiB")
}

func ExampleSince() {
	fmt.Println(cu.Since("cuEventElapsedTime"), cu.Since("cuEventElapsedTime_v2"))
	// Output: 2000 12080
}
