package gpu_test

import (
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/gpu"
)

// What needs no Thread also works outside a launch, so a kernel's parts can be tested as plain Go.
// examples/gokernel has whole kernels.

func ExampleNewMatrix() {
	m := gpu.NewMatrix([]int{1, 2, 0, 3, 4, 0, 5, 6}, 2, 3, 3)
	m.Set(0, 2, 10*m.At(1, 0))
	fmt.Println(m.Col(2), slices.Collect(m.Chunk(1, 1).Values()))
	// Output: [20 6] [2 4 6]
}

func ExampleNewArray() {
	image := gpu.NewArray([]int{1, 2, 3, 4, 5, 6}, gpu.RowMajor, 2, 3)
	fmt.Println(image.At(1, 0), slices.Collect(image.Range(1, 1, 3).Values()))
	// Output: 4 [2 3 5 6]
}

func ExampleReinterpret() {
	fmt.Println(gpu.Reinterpret[[2]float32]([]float32{1, 2, 3, 4}))
	// Output: [[1 2] [3 4]]
}

func ExampleFetchMax() {
	highest := float32(1.5)
	fmt.Println(gpu.FetchMax(&highest, 4), gpu.FetchMax(&highest, 2), highest)
	// Output: 1.5 4 4
}
