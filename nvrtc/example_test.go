package nvrtc_test

import (
	"fmt"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/nvrtc"
)

// This example builds a kernel around an expression that is known only at run time.
// It prints [1 2 5 10] where NVRTC is installed.
func Example() {
	const source = `
extern "C" __global__ void apply(int n, float* values) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i < n) {
		float x = values[i];
		values[i] = FORMULA;
	}
}`
	dev, err := driver.Default()
	check(err)
	program, err := nvrtc.Compile(source, nvrtc.Device(dev), nvrtc.Define("FORMULA", "x*x + 1"))
	check(err)
	module, err := dev.LoadModule(program.Image())
	check(err)
	apply, err := module.Kernel("apply")
	check(err)

	s := dev.Stream()
	values, err := devmem.Upload(s, []float32{0, 1, 2, 3})
	check(err)
	check(apply.Launch(s, driver.Linear(values.Len()), values.Len(), values))
	result, err := values.Download(s)
	check(err)
	fmt.Println(result)

	check(values.Free())
	check(module.Close())
}

// A compile error is one line, unless it is printed with %+v.
func ExampleCompileError() {
	var err error = &nvrtc.CompileError{ // as Compile returns it
		Status: "NVRTC_ERROR_COMPILATION",
		Log:    "source.cu(2): error: identifier \"y\" is undefined\n  x = y;\n      ^",
	}
	fmt.Printf("%v\n\n%+v\n", err, err)
	// Output:
	// source.cu(2): error: identifier "y" is undefined
	//
	// NVRTC_ERROR_COMPILATION
	// source.cu(2): error: identifier "y" is undefined
	//   x = y;
	//       ^
}

func check(err error) {
	if err != nil {
		log.Fatalf("%+v", err) // with the compiler's whole log
	}
}
